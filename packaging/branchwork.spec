# One folder with two programs, frozen from the installed wheel. Run packaging/build, not this.
import sys
from importlib.metadata import version

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

sys.path.insert(0, SPECPATH)
from contents import UNUSED_MODULES, is_wanted
from licences import notice_files
from places import ICON, PACKAGING

from desktop.notices import packages
from dtengine.kernels.digest import SHIPPED

# Ours, sqlglot's and keyring's are imported by name. The others are compiled, which hides their imports.
WHOLE_PACKAGES = (
    *("desktop", "dtengine", "branchwork_resources", "sqlglot", "keyring.backends"),
    *("chardet", "msgspec", "pymssql", "pyreadstat"),
)

found = Analysis(
    [str(PACKAGING / "start.py")],
    hiddenimports=[module for name in WHOLE_PACKAGES for module in collect_submodules(name)],
    datas=[
        (str(SHIPPED), f"dtengine/kernels/{SHIPPED.name}"),
        *collect_data_files("branchwork_resources"),
        *collect_data_files("chardet"),
        *collect_data_files("pptx", includes=["templates/default.pptx"]),
        *(entry for package in packages() for entry in copy_metadata(package.name)),
    ],
    excludes=UNUSED_MODULES,
    hooksconfig={"matplotlib": {"backends": ["Agg", "SVG", "PDF"]}},
    noarchive=True,  # An archive of the modules would be in each program, and so be shipped twice.
)
binaries = list(filter(is_wanted, found.binaries))
datas = [*filter(is_wanted, found.datas), *notice_files(binaries)]


def program(name, without_hooks, **options):
    # matplotlib's hook would have it list the system's fonts anew at every launch.
    scripts = [each for each in found.scripts if each[0] not in ("pyi_rth_mplconfig", *without_hooks)]
    icon = None if sys.platform == "linux" else str(ICON)
    return EXE(PYZ(found.pure), scripts, name=name, icon=icon, exclude_binaries=True, upx=False, **options)


window = program("branchwork", [], console=False)
command = program("dtengine", ["pyi_rth_pyside6"], console=True)
folder = COLLECT(window, command, binaries, datas, name="branchwork", upx=False)

if sys.platform == "darwin":
    from for_macos import INFO

    BUNDLE(
        folder,
        name="Branchwork.app",
        icon=str(ICON),
        bundle_identifier="org.branchwork.Branchwork",
        version=version("branchwork"),
        info_plist=INFO,
    )
