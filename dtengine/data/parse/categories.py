"""Which spellings are one category, and the order that categories come in."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dtengine.data.column import MISSING, UNSEEN
from dtengine.data.parse.texts import matches

_COMMON_SHARE = 0.2
_MOST_DIGITS = 15
_NOT_PLAIN = rf"[^ -~]|  |^-\d|\d\.\d|\d{{{_MOST_DIGITS + 1}}}"
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\ufeff"))


def fold_key(text: str) -> str:
    """What `Yes`, `yes` and ` YES ` have in common."""
    return " ".join(unicodedata.normalize("NFC", text).translate(_INVISIBLE).split()).casefold()


def fold_categories(values: Sequence[str], counts: Iterable[int]) -> list[str]:
    """For each distinct value, the commonest spelling of its category."""
    totals: dict[str, int] = defaultdict(int)
    for value, count in zip(values, counts, strict=True):
        totals[value.strip()] += count
    groups = defaultdict(list)
    for spelling in sorted(totals, key=lambda each: -totals[each]):
        groups[fold_key(spelling)].append(spelling)
    if any(_case_is_meaning(key, [totals[each] for each in group]) for key, group in groups.items()):
        groups = defaultdict(list, {key: group for key, group in groups.items() if not _is_letter_code(key)})
    commonest = {spelling: group[0] for group in groups.values() for spelling in group}
    return [commonest.get(value.strip(), value.strip()) for value in values]


def match_categories(values: Iterable[str], labels: Iterable[str]) -> NDArray[np.int32]:
    """Each value's position among known labels, however it is spelled; else MISSING if blank, or UNSEEN."""
    exact = {label: code for code, label in enumerate(labels)}
    folded: dict[str, int] = {}
    for label, code in exact.items():
        key = fold_key(label)
        folded[key] = UNSEEN if key in folded else code
    folded.setdefault("", MISSING)
    codes = [exact.get(text, exact.get(text.strip(), folded.get(fold_key(text), UNSEEN))) for text in values]
    return np.array(codes, np.int32)


def natural_key(label: str) -> tuple[object, ...]:
    """Sorts -2 before 1.5, and `week 9` before `week 10`."""
    parts = re.split(r"((?:^-)?[0-9]+(?:\.[0-9]+)?)", label.casefold())
    return [float(part) if i % 2 else part for i, part in enumerate(parts)], label


def sorted_plain_labels(texts: pa.Array) -> pa.Array | None:
    """Very many codes in the order of `natural_key`, sorted by Arrow, which lets other threads run.

    None if any needs a closer look: two may be spellings of one, or it has more than words and whole numbers.
    """
    texts = texts.filter(pc.not_equal(texts, ""))
    lower = pc.ascii_lower(texts)
    if matches(lower, _NOT_PLAIN).any() or len(pc.unique(lower)) < len(lower):
        return None
    # Each number is padded to one length, behind a mark that sorts before any text.
    padded = pc.replace_substring_regex(lower, r"\d+", "\x01" + "0" * _MOST_DIGITS + r"\0")
    keys = pc.replace_substring_regex(padded, rf"\x010*(\d{{{_MOST_DIGITS}}})", "\x01\\1")
    order = pc.sort_indices(
        pa.table([keys, texts], ["key", "text"]), [("key", "ascending"), ("text", "ascending")]
    )
    return texts.take(order)


def _is_letter_code(key: str) -> bool:
    """A single letter, or a pair such as the genotype Aa."""
    return len(key) == 1 or (len(key) == 2 and key[0] == key[1])


def _case_is_meaning(key: str, counts: list[int]) -> bool:
    return _is_letter_code(key) and len(counts) > 1 and counts[1] >= _COMMON_SHARE * sum(counts)
