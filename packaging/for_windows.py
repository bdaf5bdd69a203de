"""A per-user installer, made by NSIS."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from places import DIST, FROZEN, ICON, RECIPES

PROGRAM = FROZEN / "branchwork" / "branchwork.exe"


def pack(version: str, compressor: str = "lzma") -> list[Path]:
    installer = installer_of(version)
    compile_installer(PROGRAM.parent, ICON.with_suffix(".ico"), version, installer, compressor)
    return [installer]


def installer_of(version: str) -> Path:
    return DIST / f"branchwork-{version}-windows-setup.exe"


def compile_installer(bundle: Path, icon: Path, version: str, installer: Path, compressor: str) -> None:
    usual_folder = Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS")
    makensis = shutil.which("makensis") or shutil.which("makensis", path=usual_folder)
    if not makensis:
        sys.exit("The Windows installer needs NSIS 3. Install it, then run this again.")
    names = {
        "BUNDLE": bundle,
        "ICON": icon,
        "VERSION": version,
        "INSTALLER": installer,
        "COMPRESSOR": compressor,
    }
    defined = [f"-D{name}={value}" for name, value in names.items()]
    subprocess.run([makensis, "-V2", "-WX", *defined, RECIPES / "branchwork.nsi"], check=True)
