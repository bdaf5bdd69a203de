"""Copies of unsaved work, for after a crash. Everything here waits for the disk, so it is for workers."""

from __future__ import annotations

import json
import shutil
import uuid
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

import msgspec
from PySide6.QtCore import QLockFile

from desktop.document.state import ProjectFile, Resumed, State, read_state, write_state
from desktop.folders import drafts_folder
from dtengine.data.steps.sources import FileSource
from dtengine.errors import DataError
from dtengine.files import replacing
from dtengine.progress import Progress

if TYPE_CHECKING:
    from dtengine.data.table import Table

_ABOUT, _LOCK = "about.json", "lock"


@dataclass(frozen=True)
class About:
    """What a draft holds. It is written last, so it only ever names files that are whole."""

    name: str
    time: datetime
    rows: str
    work: str
    origin: Path | None
    file: ProjectFile | None

    def write(self, path: Path) -> None:
        with replacing(path) as out:
            # The standard library's JSON can spell a file name that is not valid Unicode.
            out.write(json.dumps(msgspec.to_builtins(self, enc_hook=str)).encode())

    @classmethod
    def read(cls, path: Path) -> About:
        return msgspec.convert(json.loads(path.read_bytes()), cls, dec_hook=lambda kind, text: kind(text))


class Draft:
    """A private folder, locked for as long as a running window has it. The rows have a file to themselves, so
    that a change of anything else does not write them again.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or drafts_folder() / uuid.uuid4().hex
        self.about: About | None = None
        self._tables: list[Table] = []
        self._claim = QLockFile(str(self.folder / _LOCK))
        self._claim.setStaleLockTime(0)  # stale when its process has ended, however old it is
        self._busy = Lock()
        self._is_discarded = False

    @classmethod
    def abandoned(cls) -> list[Draft]:
        """The drafts of windows that ended without closing, newest first, now locked by this one."""
        found = []
        for draft in (cls(folder) for folder in drafts_folder().glob("*/")):
            # A folder with no description and no lock may be one that another window is making this instant.
            if not any((draft.folder / name).exists() for name in (_ABOUT, _LOCK)):
                continue
            if not draft._claim.tryLock(0):
                continue
            try:
                draft.about = About.read(draft.folder / _ABOUT)
                found.append((draft.about.time, draft))
            except FileNotFoundError:  # its window ended before the first copy was whole
                draft.discard()
            except (OSError, ValueError):
                draft.release()
        return [draft for _, draft in sorted(found, key=lambda pair: pair[0], reverse=True)]

    def keep(self, name: str, state: State, file: ProjectFile | None, progress: Progress) -> None:
        with self._busy:
            if self._is_discarded:
                return
            try:
                self._make_folder()
                self._write(name, state, file, progress)
            except OSError as error:
                raise DataError(f"Cannot write “{self.folder}”: {error.strerror}.") from error
            finally:
                self._tidy()

    def resume(self, progress: Progress) -> Resumed:
        assert self.about
        state = read_state(self.folder / self.about.work, progress, rows_in=self.folder / self.about.rows)
        dataset = state.dataset
        if isinstance(dataset.source, FileSource):
            dataset = dataset.with_source(FileSource(self.about.origin, options=dataset.source.options))
        self._tables = dataset.tables_read
        return Resumed(replace(state, dataset=dataset), self.about.file, is_saved=False)

    def release(self) -> None:
        """Leave it for the next launch to offer."""
        self._claim.unlock()

    def discard(self) -> None:
        with self._busy:
            self._is_discarded, self.about, self._tables = True, None, []
            with suppress(OSError):
                (self.folder / _ABOUT).unlink()
            self._tidy()
            self.release()
            shutil.rmtree(self.folder, ignore_errors=True)

    def _make_folder(self) -> None:
        if not self.folder.is_dir():
            self.release()
            self.about = None
            self.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.folder.mkdir(mode=0o700)
        if not (self._claim.isLocked() or self._claim.tryLock(0)):
            raise DataError(f"Cannot lock “{self.folder}”.")

    def _write(self, name: str, state: State, file: ProjectFile | None, progress: Progress) -> None:
        if self.about and state.dataset.tables_read == self._tables:
            rows = self.about.rows
        else:
            rows = self._new_file("rows")
            write_state(State(state.dataset), self.folder / rows, progress)
        work = self._new_file("work")
        write_state(state, self.folder / work, progress, with_rows=False)
        about = About(name, datetime.now(), rows, work, state.dataset.source.path, file)
        about.write(self.folder / _ABOUT)
        self.about, self._tables = about, state.dataset.tables_read
        (self.folder / _ABOUT).chmod(0o600)

    def _new_file(self, kind: str) -> str:
        """Empty and private, as whatever replaces it will also be."""
        name = f"{kind}-{uuid.uuid4().hex}"
        (self.folder / name).touch(0o600)
        return name

    def _tidy(self) -> None:
        needed = (_ABOUT, _LOCK, *((self.about.rows, self.about.work) if self.about else ()))
        with suppress(OSError):
            for path in self.folder.iterdir():
                if path.name not in needed:
                    path.unlink()
