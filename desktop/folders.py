"""The user's preferences, recent files, log and drafts: in the platform's usual places, or under BRANCHWORK_HOME."""

import os
from pathlib import Path
from typing import cast

import platformdirs
from PySide6.QtCore import QSettings

_PLATFORM = platformdirs.PlatformDirs("Branchwork", appauthor=False)
_MOST_RECENT = 10


def preferences() -> QSettings:
    return QSettings(str(_folder(_PLATFORM.user_config_path) / "preferences.ini"), QSettings.Format.IniFormat)


def log_file() -> Path:
    return _folder(_PLATFORM.user_log_path) / "branchwork.log"


def drafts_folder() -> Path:
    return _folder(_PLATFORM.user_state_path) / "recovery"


def _folder(usual: Path) -> Path:
    return Path(os.environ.get("BRANCHWORK_HOME") or usual)


def recent_files() -> list[Path]:
    """Those opened or saved lately, newest first."""
    return [Path(name) for name in cast(list[str], preferences().value("recent", [], list))]


def remember(path: Path) -> None:
    paths = dict.fromkeys([path, *recent_files()])
    preferences().setValue("recent", [str(each) for each in paths][:_MOST_RECENT])


def forget_recent() -> None:
    preferences().remove("recent")
