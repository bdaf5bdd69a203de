"""Each tested column as it is in the user's data, before its recipe, for code that runs without us.

Nothing is decided here: `conform` is asked about every value that an export must tell apart.
"""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any

import numpy as np
import pandas as pd

from dtengine.data.column import MISSING, UNSEEN, Attribute, Column, Spelling
from dtengine.data.conform import conform, raw_kind, raw_labels
from dtengine.data.kinds import Kind
from dtengine.data.matching import NEEDLESS_ZEROS, label_texts, other_spellings
from dtengine.data.parse.categories import fold_key
from dtengine.data.parse.zones import is_one_clock, offsets_at
from dtengine.data.retype import typed_values
from dtengine.threads import cached_property
from dtengine.tree.tree import Tree

_EPOCH = datetime(1970, 1, 1)
_MICROSECONDS = 1_000_000
_QUARTER_HOUR, _QUARTERS_A_DAY = 900, 96


@dataclass(frozen=True, eq=False)
class Source:
    """Its values are text if its kind is coded, datetimes for dates, and floats otherwise."""

    attribute: Attribute
    kind: Kind
    missing: tuple[Any, ...] = ()
    """Values that count as missing."""
    codes: dict[Any, int] = field(default_factory=dict)
    """The attribute's code for each value that it knows."""
    band_codes: tuple[int, ...] = ()
    cuts: tuple[Any, ...] = ()
    """The thresholds or band edges."""
    comparable: str = ""
    """Where the stored type is known: SQL whose values can be compared with these just as they are."""

    @property
    def name(self) -> str:
        return self.attribute.name

    @property
    def stored_name(self) -> str:
        return self.attribute.read_as or self.name

    @property
    def is_computed(self) -> bool:
        return bool(self.attribute.expression)

    def value(self, number: float) -> float | datetime:
        return _moment(number) if self.kind is Kind.DATE else number

    @cached_property
    def trims(self) -> bool:
        """Whether text can be matched despite the spaces around it, with no two values confused."""
        return self._keeps_apart(str.strip)

    @cached_property
    def lowers(self) -> bool:
        """The same for its case."""
        return self._keeps_apart(fold_key)

    @cached_property
    def drops_zeros(self) -> bool:
        """Whether it has numbered codes, which a database may print as 7.0 or 7.000."""
        is_numbered = any(re.fullmatch(r"-?\d+", text) and int(text) not in (0, 1) for text in self._texts)
        return is_numbered and self._keeps_apart(lambda text: _without_zeros(fold_key(text)))

    def key(self, text: str) -> str:
        """What is left to compare, before the change of case."""
        text = text.strip(" ") if self.trims else text
        return _without_zeros(text) if self.drops_zeros else text

    def offsets_near(self, moments: Iterable[datetime]) -> list[tuple[datetime, int]]:
        """From which time in UTC its clock is how many seconds ahead. Empty if it has no zone.

        Right within a day of these moments, which is all that comparing with them takes.
        """
        zone = self.attribute.spelling.zone
        if self.kind is not Kind.DATE or not is_one_clock(zone):
            return []
        quarters = [(each - _EPOCH).total_seconds() // _QUARTER_HOUR for each in moments] or [0.0]
        around = np.arange(-_QUARTERS_A_DAY, _QUARTERS_A_DAY + 1)
        instants = np.unique(np.add.outer(quarters, around)) * _QUARTER_HOUR
        offsets = offsets_at(instants, zone)
        changes = np.flatnonzero(np.diff(offsets, prepend=np.nan))
        return [(_moment(float(instants[at])) if at else datetime.min, int(offsets[at])) for at in changes]

    @cached_property
    def _texts(self) -> dict[str, int]:
        return self.codes | dict.fromkeys(self.missing, MISSING) if self.kind.coded else {}

    def _keeps_apart(self, key: Callable[[str], str]) -> bool:
        pairs = {(key(text), code) for text, code in self._texts.items()}
        return self.kind.coded and not self.comparable and len(pairs) == len({each for each, _ in pairs})


def sources_of(tree: Tree) -> dict[str, Source]:
    tested = tree.nodes.attribute
    return {
        tree.inputs[index].name: source_of(tree.inputs[index], tree.nodes.cuts_of(tested == index).tolist())
        for index in np.unique(tested[tested >= 0])
    }


def source_of(attribute: Attribute, thresholds: Iterable[float] = (), in_seconds: bool = False) -> Source:
    """To an expression, and where one has computed them, dates and times are numbers of seconds."""
    kind, recipe = raw_kind(attribute), attribute.with_marks_in_recipe().recipe
    if kind.coded:
        return _text_source(attribute)
    source = Source(attribute, Kind.NUMBER if in_seconds or attribute.expression else kind)

    def values(numbers: Iterable[float]) -> tuple[Any, ...]:
        return tuple(source.value(float(each)) for each in dict.fromkeys(numbers) if math.isfinite(each))

    def numbers(texts: Iterable[str]) -> np.ndarray:
        return typed_values(replace(attribute, kind=kind), list(texts))

    missing = values(numbers(recipe.missing))
    if recipe.band_edges:
        one_in_each = np.append(recipe.band_edges, np.nextafter(recipe.band_edges[-1], np.inf))
        unmarked = replace(attribute, recipe=replace(recipe, missing=()), missing_marks=())
        codes = conform(Column(name=attribute.name, kind=kind, values=one_in_each), unmarked).tolist()
        return replace(source, missing=missing, band_codes=tuple(codes), cuts=values(recipe.band_edges))
    if not attribute.kind.coded:
        return replace(source, missing=missing, cuts=values(thresholds))
    known = numbers(raw_labels(attribute))
    known = pd.unique(known[np.isfinite(known)])
    codes = conform(Column(name=attribute.name, kind=kind, values=known), attribute).tolist()
    pairs = zip(values(known), codes, strict=True)
    return replace(source, missing=missing, codes={value: code for value, code in pairs if code != MISSING})


def _text_source(attribute: Attribute) -> Source:
    def meanings(texts: Iterable[str]) -> dict[str, int]:
        labels = pd.Index(list(texts), dtype="str").unique()
        column = Column(name=attribute.name, kind=Kind.CATEGORY, labels=labels, values=np.arange(len(labels)))
        return dict(zip(labels.tolist(), conform(column, attribute).tolist(), strict=True))

    def known(found: dict[str, int]) -> dict[str, int]:
        return {text: code for text, code in found.items() if code != UNSEEN}

    labels = label_texts(attribute.labels).append(raw_labels(attribute)).unique()
    others = other_spellings(labels, attribute.spelling)
    codes = known(meanings([*labels, *others])) | meanings([*labels, ""])
    if stored := list(dict(attribute.spelling.codes)):
        # One value cannot show whether it is a code or a label. A database holds what the file stored.
        others += other_spellings(pd.Index(stored, dtype="str"), Spelling())
        codes |= known(meanings([*stored, *(each for each in others if each not in labels)]))
    return Source(
        attribute,
        Kind.CATEGORY,
        tuple(text for text, code in codes.items() if code == MISSING),
        {text: code for text, code in codes.items() if code != MISSING},
    )


def _without_zeros(text: str) -> str:
    return re.sub(NEEDLESS_ZEROS, r"\1", text)


def _moment(seconds: float) -> datetime:
    """The last microsecond that is not after this time, so that it cuts just where the seconds do."""
    count = round(seconds * _MICROSECONDS)
    return _EPOCH + timedelta(microseconds=count - (count / _MICROSECONDS > seconds))
