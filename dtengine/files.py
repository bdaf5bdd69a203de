"""Writing files so that a crash or a full disk never harms what was there."""

import os
import platform
import re
import shutil
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from dtengine.errors import DataError

PathLike = str | os.PathLike[str]

# A draft's name tells which computer and process is writing it, since a folder may be shared.
_DRAFT_START = f".branchwork-{zlib.crc32(os.fsencode(platform.node())):08x}"
_DRAFT = re.compile(rf"{re.escape(_DRAFT_START)}-(\d{{1,9}})-[0-9a-f]{{32}}\.part")


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` only once it is whole and on disk."""
    target = Path(os.path.realpath(expanded(path)))
    draft = target.parent / f"{_DRAFT_START}-{os.getpid()}-{uuid.uuid4().hex}.part"
    _clear_abandoned_drafts(target.parent)
    try:
        if target.exists() and not target.is_file():
            raise OSError("It is a folder or a device")
        if target.exists() and not os.access(target, os.W_OK):
            raise OSError("It is read-only")
        with draft.open("x+b") as file:
            if target.is_file():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        cause = error.strerror or str(error)
        # Windows refuses to replace a file that is open, as a workbook is in Excel.
        in_use = os.name == "nt" and isinstance(error, PermissionError) and error.filename2
        advice = "Close it in any other program, or try" if in_use else "Try"
        raise DataError(f"Cannot write “{path}”: {cause}. {advice} another folder or name.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def expanded(path: PathLike) -> Path:
    """With the home folder in place of a leading ~."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's would raise for an unknown user)


def is_same_file(one: PathLike, other: PathLike) -> bool:
    """Also by way of a link, or in another case where the disk ignores it."""
    with suppress(OSError):
        return expanded(one).samefile(expanded(other))
    return False


def _clear_abandoned_drafts(folder: Path) -> None:
    """Those of this computer's processes that were killed while writing."""
    import psutil

    with suppress(OSError):
        for draft in folder.glob(f"{_DRAFT_START}-*.part"):
            if (writer := _DRAFT.fullmatch(draft.name)) and not psutil.pid_exists(int(writer[1])):
                with suppress(OSError):
                    draft.unlink()
