"""What goes into the bundle, of all that PyInstaller would take."""

import re
import sys
from pathlib import Path, PurePath

from launch import say

Entry = tuple[str, str, str]
"""PyInstaller's record of a file: its place in the bundle, its source and its kind."""

MOST_BYTES = 240_000_000

UNUSED_MODULES = [
    *("readline", "curses", "dbm", "tkinter", "setuptools", "pkg_resources", "pip", "pydoc_data"),
    *("numba.np.ufunc.omppool", "numba.np.ufunc.tbbpool", "numba.pycc", "numba.tests", "numba.testing"),
    *("pyarrow.flight", "pyarrow._flight", "pyarrow.substrait", "pyarrow._substrait", "pyarrow.tests"),
    *("pyarrow._azurefs", "pyarrow._gcsfs", "pyarrow._s3fs"),
    *("lxml.html", "lxml.isoschematron", "lxml.objectify", "lxml.sax", "lxml.builder", "sqlglot.executor"),
    *("duckdb.experimental", "duckdb.query_graph", "adbc_driver_duckdb", "sqlalchemy", "pyspark"),
    *("PIL._avif", "PIL.ImageTk", "PIL._imagingtk"),
    *("PySide6.QtNetwork", "PySide6.QtOpenGL", "PySide6.QtOpenGLWidgets", "PySide6.QtTest"),
]

# Any other may be under the GPL alone, as the virtual keyboard is. Look up its licence before adding it.
QT_LIBRARIES = {
    *("Core", "DBus", "Gui", "PrintSupport", "Svg", "Widgets"),
    *("OpenGL", "WaylandClient", "WlShellIntegration", "XcbQpa"),
}
_QT_FILE = re.compile(r"(?:^|/)(?:lib)?Qt6?([A-Z0-9]\w+)(?:\.(?:so|abi3|dll|pyd|framework)|$)")
_QT_PLUGINS = {
    *("qcocoa", "qoffscreen", "qwayland", "qwindows", "qxcb"),
    *("qmacstyle", "qmodernwindowsstyle", "qxdgdesktopportal"),
    *("qico", "qjpeg", "qsvg", "qsvgicon"),
    *("composeplatforminputcontextplugin", "ibusplatforminputcontextplugin"),
    *("adwaita", "bradient", "xdg-shell"),
}
_UNUSED_FILES = re.compile(
    r"PySide6/(Qt/)?translations/|opengl32sw|libavif|mpl-data/sample_data/|sklearn/datasets/(data|images)/"
    r"|pyarrow/(include|includes|src|tests)/|arrow_(python_)?flight|/tests/|\.(pxd|pxi|pyx|tp|lib)$"
    r"|arrow_(azure|gcs|s3)\.|lxml/(includes|isoschematron)/|direct_url\.json$"
    r"|qtawesome/fonts/(?!phosphor)|^(api-ms-win-.*|ucrtbase)\.dll$"  # The last are part of Windows 10.
)
# The rest of a Linux system's libraries must match its drivers and settings, so they are never taken along.
_SYSTEM_LIBRARIES_TAKEN = re.compile(
    r"lib(python3|bz2|crypto|expat|ffi|lzma|mpdec|sqlite3|ssl|uuid"
    r"|xcb-(cursor|icccm|image|keysyms|render-util|util))\."
)


def is_wanted(entry: Entry) -> bool:
    place, source, kind = entry
    path = PurePath(source if kind == "SYMLINK" else place)
    if _UNUSED_FILES.search(path.as_posix()):
        return False
    if "PySide6" in path.parts and "plugins" in path.parts:
        return path.stem.removeprefix("lib") in _QT_PLUGINS
    if library := qt_library(path):
        return library in QT_LIBRARIES
    return not is_from_system(entry) or bool(_SYSTEM_LIBRARIES_TAKEN.match(path.name))


def qt_library(path: PurePath) -> str | None:
    """Such as "Core", for a file of that library or of its binding, as any platform names them."""
    found = _QT_FILE.search(path.as_posix())
    return found[1] if found else None


def is_from_system(entry: Entry) -> bool:
    _, source, kind = entry
    return sys.platform == "linux" and kind == "BINARY" and bool(re.match(r"(/usr)?/lib(64)?/", source))


def check_size(installer: Path) -> None:
    size = installer.stat().st_size
    say(f"{installer}: {size / 1e6:.0f} MB")
    if size > MOST_BYTES:
        sys.exit(f"That is over the limit of {MOST_BYTES / 1e6:.0f} MB.")
