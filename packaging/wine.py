"""Running Windows programs on Linux, in a Wine prefix that stands in for a computer with Windows 10."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

USER = "Zoë Müller"
"""So that the program's folder, its preferences and its temporary files all have a space and accents."""

_SET_UP_SECONDS = 600
_HARDWARE = re.compile(r"\[(System\\|.*\\NetworkCards)")  # Wine writes these anew at each start.


class Prefix:
    def __init__(self, folder: Path, python: Path | None = None) -> None:
        self.folder, self.drive = folder, folder / "drive_c"
        self.home = self.drive / "users" / USER
        self._variables = {
            "WINEPREFIX": str(folder),
            "WINEDEBUG": "-all",
            # No offer to download Mono or Gecko, no entries in Linux's menus, and no debugger's dialog.
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=;ucrtbase,mscms=n,b",
            "HOME": str(folder),  # or Wine would link Documents to the real one
            "USER": USER,
            "LC_ALL": "C.UTF-8",
            "PATH": os.environ["PATH"],
        }
        if python:
            self._variables["WINEPATH"] = ";".join(map(windows_path, [python, python / "Library/bin"]))

    def create(self, python: Path) -> None:
        """Afresh, with the system libraries that Wine 8 lacks in whole or in part."""
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        self.run("wineboot", "--init", seconds=_SET_UP_SECONDS)
        self.run("winecfg", "-v", "win10", seconds=_SET_UP_SECONDS)
        self.stop()
        _add_libraries(self.drive / "windows/system32", python)

    def start(
        self, *command: str | Path, folder: Path | None = None, **variables: str
    ) -> subprocess.Popen[bytes]:
        """Its output goes through a pipe, since Windows' Python fails on some of Linux's other streams."""
        words = [windows_path(each) if isinstance(each, Path) else each for each in command]
        return subprocess.Popen(
            ["wine", *words],
            cwd=folder or self.folder,
            env=self._environment() | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )

    def run(self, *command: str | Path, seconds: int, folder: Path | None = None, **variables: str) -> None:
        program = self.start(*command, folder=folder, **variables)
        # Not waited for, since Wine's own services inherit the pipe and keep it open.
        subprocess.Popen(["cat"], stdin=program.stdout)
        named = " ".join(map(str, command))
        try:
            code = program.wait(seconds)
        except subprocess.TimeoutExpired:
            self.stop()
            sys.exit(f"This did not end in {seconds} seconds: {named}")
        if code:
            sys.exit(f"This ended with {code}: {named}")

    def wait(self, seconds: int) -> None:
        """Until every program of this prefix has ended."""
        subprocess.run(["wineserver", "--wait"], env=self._environment(), timeout=seconds)

    def stop(self) -> None:
        """Ends every program of this prefix, and has the registry written to its files."""
        if self.folder.exists():
            subprocess.run(["wineserver", "--kill"], env=self._environment(), timeout=_SET_UP_SECONDS)
            self.wait(_SET_UP_SECONDS)

    def contents(self) -> set[str]:
        """Every file and folder of drive C, and the registry's keys and values, except those for hardware."""
        self.stop()
        found = {str(path.relative_to(self.drive)) for path in self.drive.rglob("*")}
        for hive in ("system.reg", "user.reg"):
            found |= registry_entries((self.folder / hive).read_text(encoding="utf-8"))
        return {each for each in found if not _HARDWARE.match(each)}

    def _environment(self) -> dict[str, str]:
        return self._variables | {"DISPLAY": os.environ.get("DISPLAY", "")}


def registry_entries(hive: str) -> set[str]:
    """From one of Wine's registry files, without the times at which keys were written."""
    found, key = set(), ""
    for line in hive.replace("\\\n", "").splitlines():
        if line.startswith("["):
            found.add(key := line.rpartition(" ")[0])
        elif line.startswith(('"', "@")):
            found.add(f"{key} {line}")
    return found


def windows_path(path: Path) -> str:
    _, in_prefix, rest = str(path).partition("/drive_c/")
    return (f"C:/{rest}" if in_prefix else f"Z:{path}").replace("/", "\\")


@contextmanager
def screen() -> Iterator[None]:
    """A virtual one, on which everything that is started meanwhile appears."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1440x900x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            os.environ["DISPLAY"] = f":{int(server.stdout.readline())}"
            yield
        finally:
            server.terminate()


def _add_libraries(system: Path, python: Path) -> None:
    qt = python / "Lib/site-packages/PySide6"
    shutil.copyfile(python / "ucrtbase.dll", system / "ucrtbase.dll")
    _link_forwarder(system / "bcryptprimitives.dll", {"ProcessPrng": "advapi32.SystemFunction036"})
    # Qt links to ICU's converters, but Branchwork never has it call them.
    converters = _imports(qt / "Qt6Core.dll", "icuuc.dll")
    _link_forwarder(system / "icuuc.dll", dict.fromkeys(converters, "ucrtbase.abort"))
    # Qt asks for each screen's colour profile. This function answers 0, which means that there is none.
    colours = _imports(qt / "plugins/platforms/qwindows.dll", "mscms.dll")
    _link_forwarder(system / "mscms.dll", dict.fromkeys(colours, "kernel32.IsDebuggerPresent"))


def _imports(user: Path, library: str) -> list[str]:
    headers = subprocess.check_output(["objdump", "--private-headers", user], text=True)
    table = headers.partition(f"DLL Name: {library}\n")[2].partition("\n\n")[0]
    return [line.split()[-1] for line in table.splitlines()[1:]]


def _link_forwarder(library: Path, exports: dict[str, str]) -> None:
    """A DLL with no code, whose every function is one of another DLL."""
    with TemporaryDirectory() as scratch:
        lines = [f"LIBRARY {library.name}", "EXPORTS", *(f"{name} = {to}" for name, to in exports.items())]
        (definition := Path(scratch, "exports.def")).write_text("\n".join([*lines, ""]))
        subprocess.run(
            ["ld", "-m", "i386pep", "--shared", "--entry=0", "-o", library, definition], check=True
        )
