"""Changes of measures, worths, the cut-off and actions, for `Document.edit`. None of them changes the tree."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from desktop.document.document import Change
from desktop.document.state import State
from dtengine.decide.decision import Decision
from dtengine.decide.evidence import Evidence
from dtengine.decide.formulas import values_of
from dtengine.decide.policy import Policy
from dtengine.errors import DataError
from dtengine.progress import Progress
from dtengine.tree.tree import Tree


def set_event(name: str) -> Change:
    return lambda state, _: _with(state, replace(policy_of(state), event=name))


def set_worth(action: str, outcome: str, typed: str) -> Change:
    def change(state: State, _: Progress) -> State:
        if typed.strip():
            values_of(state.table, typed)
        return _with(state, policy_of(state).with_worth(action, outcome, typed))

    return change


def set_measure(name: str, formula: str) -> Change:
    return lambda state, _: _with(state, policy_of(state).with_measure(name, formula))


def rename_actions(above: str, below: str) -> Change:
    def change(state: State, _: Progress) -> State:
        policy, tree = policy_of(state), state.tree()
        names = {policy.above: above, policy.below: below}
        leaves = (
            node for node, action in enumerate(tree.actions) if action in names and tree.shape.is_leaf[node]
        )
        state = state.with_actions({node: names[tree.actions[node]] for node in leaves})
        return _with(state, policy.renamed(above, below))

    return change


def name_actions(shown: Tree, actions: Mapping[int, str]) -> Change:
    def change(state: State, _: Progress) -> State:
        _check_is_present(shown, state)
        return state.with_actions(actions)

    return change


def move_cut_off(shown: Decision, cut: int) -> Change:
    return lambda state, _: _cut(state, shown, lambda _: cut)


def find_cut_off(evidence: Evidence, pick: Callable[[Decision], int]) -> Change:
    """By the worths as they are once earlier edits have arrived."""
    return lambda state, _: _cut(state, Decision.of(evidence, state.policy), pick)


def cut_at_rate(event: str, rate: float) -> Change:
    def change(state: State, progress: Progress) -> State:
        state = set_event(event)(state, progress)
        return _cut(state, state.decision(progress), lambda found: int((found.segments.rates > rate).sum()))

    return change


def policy_of(state: State) -> Policy:
    return state.policy.for_tree(state.tree())


def _cut(state: State, decision: Decision, pick: Callable[[Decision], int]) -> State:
    _check_is_present(decision.segments.tree, state)
    decision = decision.following(state.tree(), policy_of(state))
    decision = decision.at(pick(decision))
    return _with(state.with_actions(decision.named_actions), decision.policy)


def _with(state: State, policy: Policy) -> State:
    return state if policy == policy_of(state) else replace(state, policy=policy)


def _check_is_present(shown: Tree, state: State) -> None:
    if state.model is None or state.model.tree.nodes is not shown.nodes:
        raise DataError("The tree has changed meanwhile. Try again once the new one shows.")
