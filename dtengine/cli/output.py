"""Results to standard output, and remarks and progress to standard error.

Users' text never acts on the terminal.
"""

import io
import json
import math
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, redirect_stderr
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dtengine.data.notes import Note
from dtengine.errors import DataError
from dtengine.export.code.flags import read_flag
from dtengine.files import is_same_file
from dtengine.progress import Progress
from dtengine.project.marks import is_project

if TYPE_CHECKING:
    import pandas as pd

# Control characters, and those that reorder or break a line.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def prepare_streams() -> None:
    """Pipes get UTF-8 on every platform."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")


def harmless(text: str) -> str:
    """One line, with whatever a terminal would act on spelled out."""
    return _ACTIVE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def show(*lines: str) -> None:
    sys.stdout.writelines(f"{harmless(line)}\n" for line in lines)


def show_exactly(content: bytes) -> None:
    """For output that programs read, which is changed only on a terminal."""
    if sys.stdout.isatty():
        show(*content.decode().removesuffix("\n").split("\n"))
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(content)


def tell(line: str) -> None:
    print(harmless(line), file=sys.stderr)


def tell_notes(notes: Iterable[Note | str]) -> None:
    for note in (each if isinstance(each, Note) else Note(each) for each in notes):
        tell(f"Note: {note.text}" + (f" ({read_flag(note.option)})" if note.option else ""))


def show_json(result: Any) -> None:
    """Frames become lists of records, and NaN null."""
    print(json.dumps(_plain(result), indent=2, allow_nan=False, default=str))


def show_frame(frame: "pd.DataFrame", formats: Mapping[str, str] | None = None) -> None:
    """In aligned columns. `formats` has format specifications by column name."""
    from rich.cells import cell_len

    columns = []
    for name, values in frame.items():
        spec = (formats or {}).get(str(name), {"f": ".4f", "i": ","}.get(values.dtype.kind, ""))
        cells = [str(name), *("" if value != value else format(value, spec) for value in values.tolist())]
        cells = [harmless(cell) for cell in cells]
        width, is_figure = max(map(cell_len, cells)), values.dtype.kind in "if"
        gaps = ((" " * (width - cell_len(cell)), cell) for cell in cells)
        columns.append([gap + cell if is_figure else cell + gap for gap, cell in gaps])
    show(*("  ".join(row).rstrip() for row in zip(*columns, strict=True)))


def _plain(value: Any) -> Any:
    if hasattr(value, "to_dict"):
        value = value.to_dict("records")
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


@contextmanager
def working(needs_kernels: bool = True) -> Iterator[Progress]:
    """Print results after the block. Notes told within it wait for its end, so that an error stands alone."""
    with _bar() if sys.stderr.isatty() else nullcontext(Progress()) as progress:
        if needs_kernels and progress.listener:
            _compile_once(progress)
        try:
            with redirect_stderr(io.StringIO()) as notes:
                yield progress
        finally:
            progress.cancel()  # After Ctrl+C, threads that are still at work stop too.
    sys.stderr.write(notes.getvalue())


def check_output(output: Path | None, *inputs: Path | None) -> None:
    """Call it before the work, so that a wrong name wastes no time and overwrites no input."""
    if output and any(each and is_same_file(output, each) for each in inputs):
        raise DataError(f"“{output}” is an input of this command. Choose another name for the output.")
    if output and is_project(output):
        raise DataError(f"“{output}” is a project's name. Choose another for the output.")
    if output and not output.absolute().parent.is_dir():
        raise DataError(f"Cannot write “{output}”: its folder does not exist. Try another folder or name.")


@contextmanager
def _bar() -> Iterator[Progress]:
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.BarColumn(20),
        bars.TaskProgressColumn(),
        bars.TextColumn("{task.description}", markup=False),
    )
    console = Console(file=sys.stderr, markup=False, emoji=False, highlight=False)
    with bars.Progress(*columns, console=console, transient=True, redirect_stdout=False) as display:
        task = display.add_task("Starting", total=1)
        yield Progress(
            lambda done, message: display.update(task, completed=done, description=harmless(message))
        )


def _compile_once(progress: Progress) -> None:
    from dtengine.kernels.digest import COMPILING
    from dtengine.warmup import compile_kernels, kernels_are_compiled

    if not kernels_are_compiled():
        tell(COMPILING)
        compile_kernels(progress)
