"""Changes to the trees that are kept under a name, for `Document.edit`."""

from dataclasses import replace

from desktop.document.document import Change
from desktop.document.state import State
from dtengine.data.frames import unique_names
from dtengine.data.steps.prepare import prepare
from dtengine.data.text import count_text
from dtengine.errors import DataError
from dtengine.evaluation.comparison import input_choices
from dtengine.learners.named import NamedTree
from dtengine.progress import Progress
from dtengine.settings import METHOD_TITLES


def keep(name: str) -> Change:
    """With no name, the tree is called after its method and size."""

    def change(state: State, _: Progress) -> State:
        if state.model is None or state.target is None:
            raise DataError("The tree is not ready. Keep it once it has been grown.")
        size = count_text(state.model.tree.n_leaves, "leaf", "leaves")
        usual = f"{METHOD_TITLES[state.settings.method]}, {size}"
        named = NamedTree(
            _free(name or usual, state.trees), state.target, state.settings, state.costs, state.model
        )
        return replace(state, trees=(*state.trees, named))

    return change


def rename(named: NamedTree, name: str) -> Change:
    def change(state: State, _: Progress) -> State:
        renamed = replace(named, name=_free(name, _without(named, state)))
        return replace(state, trees=tuple(renamed if each is named else each for each in state.trees))

    return change


def delete(named: NamedTree) -> Change:
    return lambda state, _: replace(state, trees=_without(named, state))


def bring_back(named: NamedTree) -> Change:
    """Its target, columns, settings, costs and edits, from which it is grown on the present rows."""

    def change(state: State, progress: Progress) -> State:
        choices = input_choices(named, state.source, state.table, state.choices)
        if choices != state.choices:
            state = replace(
                state, choices=choices, table=prepare(state.source, choices, state.row_filter or (), progress)
            )
        shaped = named.model if named.model.is_edited else None
        return replace(
            state, target=named.target, settings=named.settings, costs=named.costs, model=None, shaped=shaped
        )

    return change


def _without(named: NamedTree, state: State) -> tuple[NamedTree, ...]:
    return tuple(each for each in state.trees if each is not named)


def _free(name: str, trees: tuple[NamedTree, ...]) -> str:
    return unique_names([*(each.name for each in trees), name])[-1]
