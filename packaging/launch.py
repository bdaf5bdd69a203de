"""What `run` and `run.cmd` do: set up whatever is missing, then start the window or the tests.

It runs before anything is installed, so it uses the standard library alone.
"""

import ctypes
import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
CONSTRAINTS = ROOT / "packaging" / "constraints.txt"
OLDEST_PYTHON = (3, 11)
TESTS_IN_PARALLEL = ("--numprocesses=logical", "--maxprocesses=4", "--dist=worksteal")

# What Qt needs from a Linux system, and the Debian package that holds each.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def main(arguments: list[str]) -> NoReturn:
    if arguments[:1] == ["test"]:
        set_up("dev")
        os.chdir(ROOT)
        become(PYTHON, "-m", "pytest", *TESTS_IN_PARALLEL, *arguments[1:])
    set_up()
    become(PROGRAMS / "branchwork", *arguments)


def set_up(extra: str = "") -> None:
    """Does nothing while the environment is as it was left and the project asks for the same packages."""
    stamp = ENVIRONMENT / f"ready-{extra or 'app'}"
    asked = bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes()
    digest = hashlib.sha256(asked).hexdigest()
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == digest:
        return
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("Branchwork needs Python 3.11 or newer.")
    has_pip = (
        PYTHON.exists() and subprocess.run([PYTHON, "-m", "pip", "-V"], capture_output=True).returncode == 0
    )
    install_system_packages(needs_venv=not has_pip)
    if not has_pip:
        say(f"Making a Python environment in {ENVIRONMENT}")
        # Resolved, since this may be the broken environment's own link to Python.
        run(Path(sys.executable).resolve(), "-m", "venv", "--clear", ENVIRONMENT)
    say("Installing Python packages. This happens once and takes a few minutes.")
    project = f".[{extra}]" if extra else "."
    run(PYTHON, "-m", "pip", "install", "--constraint", CONSTRAINTS, "--editable", project)
    for ready in {stamp, ENVIRONMENT / "ready-app"}:
        ready.write_text(digest)


def install_system_packages(needs_venv: bool) -> None:
    if sys.platform != "linux":
        return
    lacking = [library for library in QT_LIBRARIES if not can_load(library)]
    if not shutil.which("apt-get"):
        if lacking:
            say(f"Qt needs these system libraries, which you may have to install: {', '.join(lacking)}")
        return
    packages = [QT_LIBRARIES[library] for library in lacking]
    if needs_venv and not importlib.util.find_spec("ensurepip"):
        packages.append(f"python3.{sys.version_info.minor}-venv")
    apt_install(packages)


def apt_install(packages: list[str]) -> None:
    if packages:
        say(f"Installing these system packages with apt-get, as administrator: {' '.join(packages)}")
        if os.geteuid() != 0 and not shutil.which("sudo"):
            sys.exit("There is no sudo here. Ask an administrator to install them, then run this again.")
        apt = ["apt-get"] if os.geteuid() == 0 else ["sudo", "apt-get"]
        subprocess.run([*apt, "update"])  # one broken source need not stop the installation
        run(*apt, "install", "--yes", "--no-install-recommends", *packages)


def can_load(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def say(message: str) -> None:
    print(f"Branchwork: {message}", file=sys.stderr, flush=True)


def run(*command: str | Path) -> None:
    if subprocess.run(command, cwd=ROOT).returncode:
        sys.exit(f"Set-up stopped, because this failed: {' '.join(map(str, command))}")


def become(*command: str | Path) -> NoReturn:
    if os.name == "nt":  # where exec neither waits nor quotes its arguments
        sys.exit(subprocess.run(command).returncode)
    os.execv(command[0], command)


if __name__ == "__main__":
    main(sys.argv[1:])
