"""Finding a column's labels among those of another, however each was written."""

from collections.abc import Callable, Mapping
from datetime import timedelta

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtengine.data.column import MISSING, UNSEEN, Spelling
from dtengine.data.parse.categories import match_categories
from dtengine.data.parse.numbers import parse_numbers
from dtengine.data.parse.texts import Floats
from dtengine.data.parse.times import parse_times
from dtengine.data.text import label_text

TRUTHS = {"true": "1", "false": "0"}
NEEDLESS_ZEROS = r"^(-?\d+)\.0+$"
"""A whole number as a float or a decimal is printed."""

_YES_NO, _Y_N, _T_F = ({yes: "1", no: "0"} for yes, no in (("yes", "no"), "yn", "tf"))
_PRINTED_NUMBER = r"-?(0|[1-9]\d{0,14})(\.0+|\.\d*[1-9])?"


def label_texts(labels: pd.Index) -> pd.Index:
    return labels if labels.dtype == "str" else pd.Index([label_text(each) for each in labels], dtype="str")


def match_labels(labels: pd.Index, known: pd.Index, spelling: Spelling | None = None) -> NDArray[np.int32]:
    """Each label's position in `known`: by its text, else despite case and spaces, else by its value.

    A label with no match is UNSEEN, or MISSING if it is blank.
    """
    if labels.dtype == known.dtype:
        positions = known.get_indexer(labels).astype(np.int32)
    else:
        positions = np.full(len(labels), UNSEEN, np.int32)
    if len(rest := np.flatnonzero(positions < 0)):
        positions[rest] = match_categories(label_texts(labels[rest]).tolist(), label_texts(known).tolist())

    def match_by(value: Callable[[pd.Index], pd.Index | Floats]) -> None:
        rest = np.flatnonzero(positions == UNSEEN)
        if len(rest) and (wanted := pd.Index(value(labels[rest]))).notna().any():
            offered = pd.Index(value(known))
            single = np.flatnonzero(offered.notna() & ~offered.duplicated(keep=False))
            positions[rest] = np.append(single, UNSEEN)[offered[single].get_indexer(wanted)]

    def number(some: pd.Index) -> Floats:
        truths = _truths(known)
        if some is known or some.dtype != "str":
            return label_numbers(some, spelling, truths)
        # 2134 is the code 02134 that has been stored as a number, but 01 is not the code 1, nor 1.10 version 1.1.
        texts = some.str.strip().str.lower()
        is_printed = texts.str.fullmatch(_PRINTED_NUMBER) | texts.isin(truths)
        printed = np.where(is_printed, label_numbers(texts, Spelling(), truths), np.nan)
        written = printed if known.dtype == "str" else label_numbers(some, spelling, truths)
        return np.where(np.isnan(written), printed, written)

    if labels.dtype == known.dtype == "str":
        match_by(lambda some: some.str.strip().str.replace(NEEDLESS_ZEROS, r"\1", regex=True))
        match_by(parse_times)
    match_by(number)
    return positions


def other_spellings(known: pd.Index, spelling: Spelling) -> list[str]:
    """How a database or a program may print these labels. `match_labels` tells which label each one is."""
    numbers, times = label_numbers(known, spelling, {}), parse_times(known)
    numbers, times = numbers[np.isfinite(numbers)], times[np.isfinite(times)]
    texts = [label_text(each) for each in numbers]
    texts += [str(timedelta(seconds=each)).zfill(width) for each in times for width in (0, 8)]
    return [*texts, *_truths(known), "1", "0", "1.0", "0.0"] if np.isin(numbers, (0, 1)).all() else texts


def recoded(codes: NDArray[np.integer], new_codes: NDArray[np.integer]) -> NDArray[np.int32]:
    """Each code replaced by its entry in `new_codes`. Missing stays missing."""
    return np.append(new_codes, MISSING).astype(np.int32)[codes]


def label_numbers(
    labels: pd.Index, spelling: Spelling | None = None, truths: Mapping[str, str] = TRUTHS
) -> NDArray[np.float64]:
    """The number that each label stands for, or NaN. True is 1 and false is 0."""
    if labels.dtype != "str":
        return labels.to_numpy(np.float64)
    folded = labels.str.strip().str.lower()
    for word, digit in truths.items():
        labels = labels.where(folded != word, digit)
    return parse_numbers(labels, spelling)


def _truths(known: pd.Index) -> dict[str, str]:
    """The words that mean 1 and 0 in a column with these labels. Among other letters, f or n is just a code."""
    words = {str(each).strip().lower() for each in known[:100]}
    if words >= TRUTHS.keys():
        return TRUTHS | _YES_NO | _Y_N | _T_F
    if words >= _YES_NO.keys():
        return TRUTHS | _YES_NO
    return TRUTHS | next((pair for pair in (_Y_N, _T_F) if words == pair.keys()), {})
