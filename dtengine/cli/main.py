"""The `dtengine` command."""

import atexit
import gc
import logging
import sys
from collections.abc import Callable, Sequence
from typing import Annotated

import typer

from dtengine.cli.banner import banner
from dtengine.cli.drift import drift
from dtengine.cli.evaluate import evaluate
from dtengine.cli.exploring import describe, rank, table
from dtengine.cli.exporting import export, predict, report
from dtengine.cli.groups import with_groups_expanded
from dtengine.cli.growing import fit, frontier, rules, samples, update
from dtengine.cli.origin import ask_for_password, without_secrets
from dtengine.cli.output import prepare_streams, tell
from dtengine.cli.segments import segments
from dtengine.data.database.passwords import PasswordError
from dtengine.errors import DataError

_FUNCTIONS = (
    describe,
    table,
    banner,
    rank,
    fit,
    evaluate,
    segments,
    rules,
    frontier,
    samples,
    update,
    predict,
    drift,
    export,
    report,
)
COMMANDS: dict[str, Callable[..., None]] = {each.__name__: each for each in _FUNCTIONS}
"""All are imported for --help, so they import pandas and the engine only once they run."""

_USER_ERROR = 2


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:
        # A command is short and mostly imports, so garbage collection, also at exit, would only delay it.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        # Notes wait for the end of the work, but word that the engine is compiling must not.
        logging.getLogger("dtengine").addHandler(logging.StreamHandler())
    prepare_streams()
    given = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    try:
        return _run(list(map(without_secrets, given)))
    except DataError as error:
        tell(f"Error: {error}")
    except typer.TyperException as error:
        command = f"dtengine {given[0]}" if given[0] in COMMANDS else "dtengine"
        cause = " ".join(error.format_message().split())
        tell(f"Error: {cause}{'' if cause.endswith(('.', '?')) else '.'} See “{command} --help”.")
    except MemoryError:
        tell("Error: Memory ran out. Close other programs, or use fewer rows or columns.")
    return _USER_ERROR


def _run(arguments: list[str]) -> int:
    while True:
        try:
            return _app()(arguments, prog_name="dtengine", standalone_mode=False) or 0
        except PasswordError as error:
            if not ask_for_password(error):
                raise


def _app() -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback()(_dtengine)
    for name, command in COMMANDS.items():
        app.command(name)(with_groups_expanded(command))
    return app


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"dtengine {version('branchwork')}")
        raise typer.Exit


def _dtengine(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    """Contingency tables, information gain and decision trees, without a window."""
