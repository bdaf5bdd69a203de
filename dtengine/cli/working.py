"""A command's progress, shown on standard error when that is a terminal."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stderr
from pathlib import Path

from dtengine.cli.output import harmless, tell
from dtengine.errors import DataError
from dtengine.files import is_same_file
from dtengine.progress import Progress
from dtengine.project.marks import is_project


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
    from dtengine.warmup import COMPILING, kernels_are_compiled, load_kernels

    if not kernels_are_compiled():
        tell(COMPILING)
        load_kernels(progress)
