"""A .deb and a portable tarball."""

import os
import platform
import shutil
import subprocess
from pathlib import Path

import debian
from launch import ROOT
from places import DIST, FROZEN, RECIPES, WORK

from dtengine.resources import resource

_BUNDLE = FROZEN / "branchwork"
PROGRAM = _BUNDLE / "branchwork"
_XZ_LEVEL = 5  # 6% smaller than level 3, in twice the time. The size limit needs that.
# These come with many symbols for debuggers. Stripping everything would break some that auditwheel patched.
_WITH_SYMBOLS = (
    *("libpython3", "llvmlite/binding/", "typst/", "pyarrow/libarrow", "pyarrow/libparquet"),
    *("kiwisolver/", "fontTools/*/", "pyreadstat/", "chardet/"),
)


def strip_symbols(bundle: Path) -> None:
    found = [path for start in _WITH_SYMBOLS for path in bundle.glob(f"_internal/{start}*.so*")]
    subprocess.run(
        ["strip", "--strip-unneeded", *(path for path in found if not path.is_symlink())], check=True
    )


def pack(version: str) -> list[Path]:
    return [_deb(version), _tarball(version)]


def _deb(version: str) -> Path:
    root, architecture = WORK / "deb", debian.architecture()
    lay_out(_BUNDLE, root)
    control = (RECIPES / "control").read_text(encoding="utf-8")
    (root / "DEBIAN").mkdir()
    (root / "DEBIAN/control").write_text(
        control.format(
            version=version,
            architecture=architecture,
            kilobytes=sum(path.lstat().st_size for path in root.rglob("*")) // 1024,
            depends=", ".join(debian.dependencies(_BUNDLE)),
        ),
        encoding="utf-8",
    )
    deb = DIST / f"branchwork_{version}_{architecture}.deb"
    command = ["dpkg-deb", "--root-owner-group", "-Zxz", f"-z{_XZ_LEVEL}", "--build", str(root), str(deb)]
    subprocess.run(command, check=True)
    return deb


def lay_out(bundle: Path, root: Path) -> None:
    """The files as they will be installed. dpkg's triggers tell the desktop, so there are no scripts."""
    shutil.copytree(bundle, root / "opt/branchwork", symlinks=True, copy_function=os.link)
    icon = resource("icons/branchwork.svg")
    shared = {
        "applications/branchwork.desktop": RECIPES / "branchwork.desktop",
        "mime/packages/branchwork.xml": RECIPES / "branchwork.xml",
        "icons/hicolor/scalable/apps/branchwork.svg": icon,
        "icons/hicolor/scalable/mimetypes/application-x-branchwork.svg": icon,
        "doc/branchwork/copyright": ROOT / "LICENSE",
    }
    for place, source in shared.items():
        (path := root / "usr/share" / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, path)
    (root / "usr/share/doc/branchwork/NOTICES.txt").symlink_to("/opt/branchwork/_internal/NOTICES.txt")
    (root / "usr/bin").mkdir()
    for name in ("branchwork", "dtengine"):
        (root / "usr/bin" / name).symlink_to(f"/opt/branchwork/{name}")


def _tarball(version: str) -> Path:
    tarball = DIST / f"branchwork-{version}-linux-{platform.machine()}.tar.xz"
    options = [f"--use-compress-program=xz -{_XZ_LEVEL} --threads=0", "--owner=0", "--group=0", "--sort=name"]
    subprocess.run(["tar", "--create", *options, "--file", tarball, "-C", FROZEN, _BUNDLE.name], check=True)
    return tarball
