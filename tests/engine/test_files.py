import os
import stat

import pytest

from dtengine.errors import DataError
from dtengine.files import replacing


@pytest.fixture
def kept(tmp_path):
    (path := tmp_path / "règles été.txt").write_bytes(b"old")
    return path


def overwrite(path):
    with replacing(path) as file:
        file.write(b"new")


def folder_of(path):
    return {each.name: each.read_bytes() for each in path.parent.iterdir()}


def test_a_file_is_replaced_and_no_draft_is_left(kept):
    overwrite(kept)
    assert folder_of(kept) == {kept.name: b"new"}


def test_a_read_only_file_is_left_as_it_is(kept):
    kept.chmod(stat.S_IREAD)
    if os.access(kept, os.W_OK):
        pytest.skip("root may write to any file")
    with pytest.raises(DataError, match="read-only"):
        overwrite(kept)
    assert folder_of(kept) == {kept.name: b"old"}


@pytest.mark.skipif(os.name != "nt", reason="only Windows refuses to replace an open file")
def test_a_file_that_is_open_elsewhere_is_left_as_it_is(kept):
    with kept.open("rb"), pytest.raises(DataError, match="Close it in any other program"):
        overwrite(kept)
    assert folder_of(kept) == {kept.name: b"old"}
