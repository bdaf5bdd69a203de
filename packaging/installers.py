"""The steps of `packaging/build`. This runs in the environment where the wheel is installed."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from contents import check_size
from for_linux import strip_symbols
from launch import say
from licences import check_bundle
from PIL import Image
from places import DIST, FROZEN, ICON, PACKAGING, WORK
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from dtengine.kernels.digest import SHIPPED
from dtengine.kernels.shipped import RECORDING, processor_levels
from dtengine.resources import resource

_PLATFORMS = {"linux": "for_linux", "win32": "for_windows", "darwin": "for_macos"}


def main() -> None:
    platform = import_module(_PLATFORMS[sys.platform])
    prepare()
    freeze()
    if sys.argv[1:] == ["--freeze-only"]:  # for try-windows, which packs and tests outside Wine
        return
    say("Running the frozen program's self-test")
    run(platform.PROGRAM, "--self-test")
    say("Packing")
    for installer in platform.pack(version("branchwork")):
        check_size(installer)


def prepare() -> None:
    shutil.rmtree(WORK, ignore_errors=True)
    WORK.mkdir(parents=True)
    DIST.mkdir(exist_ok=True)
    os.chdir(WORK)  # In the checkout, Python would import the sources instead of the wheel.
    os.umask(0o022)  # Every user must be able to read what is installed.
    compile_kernels()
    draw_icon()


def freeze() -> None:
    say("Freezing")
    spec = PACKAGING / "branchwork.spec"
    run(sys.executable, "-m", "PyInstaller", "--log-level", "WARN", "--distpath", FROZEN, spec)
    check_bundle(FROZEN / "branchwork")
    if sys.platform == "linux":
        strip_symbols(FROZEN / "branchwork")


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
    """PyInstaller turns the PNG into the formats of Windows and macOS. NSIS needs the ICO."""
    image = QImage(1024, 1024, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(resource("icons/branchwork.svg"))).render(painter)
    image.save(str(ICON))
    Image.open(ICON).save(ICON.with_suffix(".ico"))


def run(*command: str | Path, **variables: str) -> None:
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"} | variables
    if subprocess.run(command, env=environment).returncode:
        sys.exit(f"The build stopped, because this failed: {' '.join(map(str, command))}")


if __name__ == "__main__":
    main()
