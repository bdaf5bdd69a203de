"""The steps of `packaging/build`. This runs in the environment where the wheel is installed."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from launch import say
from licences import check_bundle
from places import DIST, FROZEN, ICON, PACKAGING, WORK
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from dtengine.kernels.digest import SHIPPED
from dtengine.kernels.shipped import RECORDING, processor_levels
from dtengine.resources import resource

MOST_BYTES = 240_000_000
_PLATFORMS = {"linux": "for_linux", "win32": "for_windows", "darwin": "for_macos"}


def main() -> None:
    platform = import_module(_PLATFORMS[sys.platform])
    shutil.rmtree(WORK, ignore_errors=True)
    WORK.mkdir(parents=True)
    DIST.mkdir(exist_ok=True)
    os.chdir(WORK)  # In the checkout, Python would import the sources instead of the wheel.
    os.umask(0o022)  # Every user must be able to read what is installed.
    compile_kernels()
    draw_icon()
    say("Freezing")
    spec = PACKAGING / "branchwork.spec"
    run(sys.executable, "-m", "PyInstaller", "--log-level", "WARN", "--distpath", FROZEN, spec)
    check_bundle(FROZEN / "branchwork")
    say("Running the frozen program's self-test")
    run(platform.PROGRAM, "--self-test")
    say("Packing")
    for installer in platform.pack(version("branchwork")):
        size = installer.stat().st_size
        say(f"{installer}: {size / 1e6:.0f} MB")
        if size > MOST_BYTES:
            sys.exit(f"That is over the limit of {MOST_BYTES / 1e6:.0f} MB.")


def compile_kernels() -> None:
    """The self-test calls every kernel, so what it compiles is what ships."""

    def record(level: str) -> None:
        settings = {RECORDING: "1", "NUMBA_CPU_NAME": level, "NUMBA_CPU_FEATURES": ""}
        run(sys.executable, "-m", "desktop.self_test", **settings)

    say(f"Compiling the kernels for {' and '.join(processor_levels())}")
    shutil.rmtree(SHIPPED, ignore_errors=True)
    SHIPPED.mkdir()
    with ThreadPoolExecutor() as pool:
        list(pool.map(record, processor_levels()))


def draw_icon() -> None:
    """PyInstaller turns this into the formats of Windows and macOS."""
    image = QImage(1024, 1024, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(resource("icons/branchwork.svg"))).render(painter)
    image.save(str(ICON))


def run(*command: str | Path, **variables: str) -> None:
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"} | variables
    if subprocess.run(command, env=environment).returncode:
        sys.exit(f"The build stopped, because this failed: {' '.join(map(str, command))}")


if __name__ == "__main__":
    main()
