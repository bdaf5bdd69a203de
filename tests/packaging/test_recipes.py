import os
import shutil
import subprocess

import debian
import for_linux
import for_windows
import pytest
from PIL import Image


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


@pytest.fixture
def bundle(tmp_path):
    (tmp_path / "bundle/_internal").mkdir(parents=True)
    for name in ("branchwork", "dtengine", "_internal/NOTICES.txt"):
        (tmp_path / "bundle" / name).write_text(name)
    return tmp_path / "bundle"


@needs("makensis")
def test_the_windows_installer_compiles_without_warnings(bundle, tmp_path):
    Image.new("RGBA", (256, 256), "teal").save(icon := tmp_path / "icon.ico")
    for_windows.compile_installer(bundle, icon, "1.2.3", tmp_path / "branchwork-setup.exe", "lzma")
    installer = (tmp_path / "branchwork-setup.exe").read_bytes()
    assert installer.startswith(b"MZ")
    assert b'level="asInvoker"' in installer


@needs("desktop-file-validate")
@needs("update-mime-database")
def test_the_deb_has_both_commands_a_menu_entry_and_a_file_type(bundle, tmp_path):
    for_linux.lay_out(bundle, root := tmp_path / "root")
    for name in ("branchwork", "dtengine"):
        assert (root / (root / "usr/bin" / name).readlink().relative_to("/")).read_text() == name
    entry = root / "usr/share/applications/branchwork.desktop"
    assert subprocess.check_output(["desktop-file-validate", entry]) == b""
    shared = {"XDG_DATA_DIRS": str(root / "usr/share")}
    subprocess.run(["update-mime-database", root / "usr/share/mime"], check=True, env=os.environ | shared)
    assert "application/x-branchwork:*.branchwork" in (root / "usr/share/mime/globs").read_text()


@needs("dpkg-query")
@needs("objdump")
def test_linked_libraries_become_dependencies_unless_bundled(bundle):
    shutil.copy(shutil.which("dpkg-deb"), bundle)
    libc, *others = debian.dependencies(bundle)
    assert libc.startswith("libc6 (>= 2.")
    assert "zlib1g" in others
    (bundle / "_internal/libz.so.1").touch()
    assert "zlib1g" not in debian.dependencies(bundle)
