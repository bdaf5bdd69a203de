"""Bands cut by gain have seen the answers of every row, so no row of their table is unseen."""

from collections.abc import Sequence

from dtengine.data.column import Attribute
from dtengine.data.notes import listed, quoted


def peek(inputs: Sequence[Attribute]) -> str:
    """What has seen the answers, in a few words, or "". Edges chosen for another input have not."""
    harmless = {"", *(each.name for each in inputs)}
    names = [quoted(each.name) for each in inputs if each.recipe.cut_for not in harmless]
    return f"{listed(names)} {'was' if len(names) == 1 else 'were'} cut by gain on all rows" if names else ""


def peek_notes(inputs: Sequence[Attribute]) -> tuple[str, ...]:
    cause = peek(inputs)
    advice = "For honest ones, remove the bands, cut them another way or use a test file."
    return (f"{cause}, so these are training figures. {advice}",) if cause else ()
