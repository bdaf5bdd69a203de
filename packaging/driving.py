"""An analyst's first job, done at the keyboard in the installed window under Wine."""

import runpy
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from launch import say
from wine import Prefix

FOLDER = "Données à relire"
_PATIENCE_SECONDS = 240
_DIALOG_SECONDS = 15


def do_a_job(prefix: Prefix, pictures: Path) -> None:
    """Opens a table, saves its tree as a project, reopens that by its file type, and exports the tree."""
    table = prefix.home / FOLDER / "clients été.csv"
    project, function = table.with_name("modèle été.branchwork"), table.with_name("règles été.py")
    _write_table(table)
    subprocess.run(["setxkbmap", "fr"], check=True)  # which has keys for those accents
    try:
        prefix.run("start", next(prefix.home.rglob("Branchwork.lnk")), seconds=_PATIENCE_SECONDS)
        _focus("Branchwork")
        _photograph(pictures / "1-welcome.png")
        _ask_for("Open a file", "ctrl+o")
        # Not as one path: a backslash needs AltGr, which Wine loses whenever the program is busy.
        _enter(FOLDER)
        _enter(table.name)
        _focus("clients .*Branchwork")
        _wait_for_tree()
        _photograph(pictures / "2-grown.png")
        _ask_for("Save the project", "ctrl+s")
        _enter(project.stem)
        _wait("the project to be saved", project.exists)
        _quit("mod.*Branchwork")

        table.unlink()  # The project must stand alone.
        _double_click(prefix, project)
        _focus("mod.*Branchwork")
        _ask_for("Save the function", "alt+x", "p")
        _enter(function.stem)
        _wait("the function to be exported", function.exists)
        _photograph(pictures / "3-reopened.png")
        _quit("mod.*Branchwork")
    except BaseException:
        _photograph(pictures / "failure.png")
        titles = _xdotool("search", "--onlyvisible", "--name", ".", "getwindowname", "%@").splitlines()
        say(f"The job failed with these windows on the screen: {titles}. See {pictures / 'failure.png'}")
        raise
    predict = runpy.run_path(str(function))["predict"]
    if any(predict({"âge": age, "région": region}) != answer for age, region, answer in _rows()):
        sys.exit(f"{function} does not give the table's answers.")
    say(f"The window did the job. Its screenshots are in {pictures}")


def _rows() -> list[tuple[int, str, str]]:
    return [
        (age, region, "résilié" if age < 35 and region != "Côte d’Azur" else "fidèle")
        for age in range(20, 70)
        for region in ("Île-de-France", "Côte d’Azur", "Rhône") * 4
    ]


def _write_table(path: Path) -> None:
    """As a French Excel saves it."""
    lines = [";".join(map(str, row)) for row in [("âge", "région", "statut"), *_rows()]]
    path.parent.mkdir()
    path.write_text("\n".join(lines), encoding="cp1252", newline="\r\n")


def _double_click(prefix: Prefix, project: Path) -> None:
    """Windows adds the user's file types to the computer's. Wine 8 does not, so they are copied for a moment."""
    run = partial(prefix.run, seconds=_PATIENCE_SECONDS)
    keys = [rf"Software\Classes\{name}" for name in (project.suffix, "Branchwork.Project")]
    for key in keys:
        run("reg", "copy", rf"HKCU\{key}", rf"HKLM\{key}", "/s", "/f")
    run("start", project)
    for key in keys:
        run("reg", "delete", rf"HKLM\{key}", "/f")


def _wait_for_tree() -> None:
    """Nothing can be exported until the tree has grown."""
    _ask_for("Save the function", "alt+x", "p")
    _xdotool("key", "Escape")
    _wait("the dialog to close", lambda: not _find("Save the function"))
    _focus(".*Branchwork")


def _ask_for(title: str, *keys: str) -> None:
    """Presses the keys until the dialog opens, since its command may not be enabled yet."""

    def opens() -> bool:
        _xdotool("key", "--delay", "300", "Escape", "Escape", *keys)
        with suppress(TimeoutError):
            _wait(title, lambda: _find(title), _DIALOG_SECONDS)
        return bool(_find(title))

    _wait(f"the dialog “{title}”", opens)
    _focus(title)


def _enter(name: str) -> None:
    _xdotool("key", "End", "shift+Home")  # to type over the name that is offered
    _xdotool("type", "--delay", "40", name)
    _xdotool("key", "Return")


def _quit(title: str) -> None:
    _focus(title)
    _xdotool("key", "ctrl+q")
    _wait("the window to close", lambda: not _find(title))


def _focus(title: str) -> None:
    _wait(f"the window “{title}”", lambda: _find(title))
    _xdotool("windowfocus", "--sync", _find(title))
    time.sleep(1)  # Windows' side of Wine hears of it a little later.


def _find(title: str) -> str:
    return _xdotool("search", "--onlyvisible", "--limit", "1", "--name", f"^{title}$")


def _wait(what: str, has_happened: Callable[[], object], seconds: int = _PATIENCE_SECONDS) -> None:
    end = time.monotonic() + seconds
    while not has_happened():
        if time.monotonic() > end:
            raise TimeoutError(f"Waited {seconds} seconds for {what}.")
        time.sleep(0.25)


def _xdotool(*words: str) -> str:
    command = ["env", "LC_ALL=C.UTF-8", "xdotool", *words]
    return subprocess.run(command, capture_output=True, text=True, timeout=_PATIENCE_SECONDS).stdout.strip()


def _photograph(path: Path) -> None:
    subprocess.run(["import", "-silent", "-window", "root", path], check=True, timeout=_PATIENCE_SECONDS)
