"""Finding a column's labels among those of another, however each was written."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtengine.data.column import MISSING, UNSEEN, Spelling
from dtengine.data.parse.categories import match_categories
from dtengine.data.parse.numbers import parse_numbers
from dtengine.data.text import label_text

_TRUTHS = {"true": "1", "false": "0"}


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
    if len(rest := np.flatnonzero(positions == UNSEEN)):
        both_text = labels.dtype == known.dtype == "str"
        wanted, offered = (_values(each, both_text, spelling) for each in (labels[rest], known))
        single = np.flatnonzero(offered.notna() & ~offered.duplicated(keep=False))
        positions[rest] = np.append(single, UNSEEN)[offered[single].get_indexer(wanted)]
    return positions


def recoded(codes: NDArray[np.integer], new_codes: NDArray[np.integer]) -> NDArray[np.int32]:
    """Each code replaced by its entry in `new_codes`. Missing stays missing."""
    return np.append(new_codes, MISSING).astype(np.int32)[codes]


def label_numbers(labels: pd.Index, spelling: Spelling | None = None) -> NDArray[np.float64]:
    """The number that each label stands for, or NaN. True is 1 and false is 0."""
    if labels.dtype != "str":
        return labels.to_numpy(np.float64)
    folded = labels.str.strip().str.lower()
    for word, digit in _TRUTHS.items():
        labels = labels.where(folded != word, digit)
    return parse_numbers(labels, spelling)


def _values(labels: pd.Index, both_text: bool, spelling: Spelling | None) -> pd.Index:
    if both_text:
        # Between two texts "1.0" is "1", but "01" is another code, and so is version "1.10".
        return labels.str.strip().str.replace(r"^(-?\d+)\.0+$", r"\1", regex=True)
    return pd.Index(label_numbers(labels, spelling))
