"""Changes of target and settings, for `Document.edit`."""

from dataclasses import asdict
from typing import Any

from desktop.document.document import Change
from desktop.document.state import State
from desktop.loading import importing
from dtengine.progress import Progress
from dtengine.settings import Settings

_PART_OF_A_METHOD = (
    *("criterion", "penalize_cuts", "categories", "pool_rare", "missing"),
    *("min_leaf", "prune", "raise_subtrees", "one_se", "leaves"),
)
_FOR_A_TARGET = ("task", "aim", "event", "exposure", "criterion", "leaves")
_RESET_WITH = {
    "method": _PART_OF_A_METHOD,
    "task": _FOR_A_TARGET,
    "aim": ("criterion", "leaves"),
    "exposure": ("task", "aim", "criterion", "leaves"),
    "prune": ("leaves",),
}


def set_target(name: str) -> Change:
    """Also resets the settings that were chosen to suit the old target."""

    def change(state: State, _: Progress) -> State:
        if name == state.target:
            return state
        state.table.stored_column(name)  # An edit that was still on its way may have removed it.
        freed = [
            role
            for role in ("weights", "group", "time", "partition")
            if getattr(state.settings, role) == name
        ]
        settings = state.settings.changed(dict.fromkeys([*_FOR_A_TARGET, *freed]) | {"monotone": ()})
        with importing():
            from dtengine.learners.reserve import with_reserve
        unasked = with_reserve(state.table, state.spec.target, state.spec.untested().settings)
        if state.settings == unasked and state.spec.test is None:  # The new target may have too few events.
            settings = with_reserve(state.table, name, settings.tested_like(Settings(time=settings.time)))
        return state.with_spec(target=name, settings=settings)

    return change


def set_setting(name: str, value: Any) -> Change:
    """Also resets the settings that would otherwise overrule this one."""
    changes = dict.fromkeys(_RESET_WITH.get(name, ())) | {name: value}
    return lambda state, _: with_settings(state, changes)


def set_aim(aim: str, event: str | None) -> Change:
    """Constraints are about the event, so with two classes they turn round with it and keep their meaning."""

    def change(state: State, _: Progress) -> State:
        changes: dict[str, Any] = {"aim": aim, "event": event or state.settings.event, "leaves": None}
        if "order" in (aim, state.settings.aim):
            changes["criterion"] = None
        before = state.model.settings.event if state.model else state.settings.event
        if event and before not in (None, event) and len(state.table[state.target or ""].labels) in (0, 2):
            changes["monotone"] = {name: -direction for name, direction in state.settings.monotone}
        return with_settings(state, changes)

    return change


def set_numeric_aim(aim: str, exposure: str | None = None) -> Change:
    """Means, medians, or "count" for the rate of a count."""
    chosen = {"task": "count", "exposure": exposure} if aim == "count" else {"task": "regression", "aim": aim}
    return lambda state, _: with_settings(state, dict.fromkeys(_FOR_A_TARGET) | chosen)


def reset_settings(state: State, _: Progress) -> State:
    return with_settings(state, asdict(Settings(method=state.settings.method)))


def with_settings(state: State, changes: dict[str, Any]) -> State:
    return state.with_spec(settings=state.settings.changed(changes))
