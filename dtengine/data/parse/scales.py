"""Labels that have an order of their own: bands, the answers of a rating scale, months and weekdays.

Each reader gives every label a place, or gives up. One label that fits no place leaves the column as it is.
"""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise, product
from math import inf
from typing import NamedTuple

from dtengine.data.parse.dates import MONTH_NUMBERS

Places = Sequence[float] | Sequence[tuple[float, float]] | None

_MOST_LABELS, _LONGEST_LABEL = 120, 80
_FEWEST_STEPS = 3
_OFF_SCALE = re.compile(
    r"(i )?(do ?n.?t|do not|can.?t|cannot|prefer not to|(would )?rather not) (know|say|answer|\w+)\b.*"
    r"|dk|n/?a|not (applicable|sure|stated|answered)|does not apply|no (opinion|answer|response)"
    r"|unsure|unknown|refused|declined|missing|other|n/a\b.*|.*\bn/a\)?"
)


def _table(*steps: tuple[float, str]) -> dict[str, float]:
    return {words: place for place, listed in steps for words in listed.split(", ")}


_WEEKDAYS = _table(
    (1, "monday, mon, montag, lundi, lunes"),
    (2, "tuesday, tue, tues, dienstag, mardi, martes"),
    (3, "wednesday, wed, mittwoch, mercredi, miércoles"),
    (4, "thursday, thu, thur, thurs, donnerstag, jeudi, jueves"),
    (5, "friday, fri, freitag, vendredi, viernes"),
    (6, "saturday, sat, samstag, samedi, sábado"),
    (7, "sunday, sun, sonntag, dimanche, domingo"),
)

# A rating is a word's polarity times the intensity of the words around it.
_INTENSITY = _table(
    (0.2, "barely, hardly, very little, not much"),
    (0.4, "slightly, a little, a little bit, a bit, mildly"),
    (0.6, "somewhat, some, partly, partially, tend to, possibly"),
    (0.7, "moderately, a moderate amount, fairly, rather, pretty"),
    (0.8, "mostly, probably, generally"),
    (1.2, "quite, quite a bit, quite a lot"),
    (1.5, "very, strongly, highly, much, a lot, very much"),
    (1.8, "extremely, very strongly, a great deal, far"),
    (1.9, "completely, totally, entirely, fully, absolutely, definitely, at all"),
)
_INTENSIFIER = re.compile(rf"\b({'|'.join(sorted(_INTENSITY, key=len, reverse=True))})\b")
_NOT_QUITE = re.compile(r"\bnot (very|so|too|that|really|particularly)\b")
_MIDPOINT = re.compile(
    r"neither\b.*|neutral|undecided|indifferent|(stayed |about )?(the )?same|no change|(\w+) or \3 not|maybe"
)
_POLARITY = (
    _table(
        *((-4, "terrible, awful"), (-2, "poor, bad"), (-1, "below average"), (-0.2, "fair")),
        *((0.1, "average, ok, okay, adequate, acceptable, satisfactory"), (1, "above average")),
        *((2, "good"), (3.9, "great"), (4, "excellent"), (5, "outstanding, exceptional")),
    ),
    _table(
        *((-9, "never"), (-6, "almost never, hardly ever"), (-3, "rarely, seldom, infrequently")),
        *(
            (-0.5, "occasionally"),
            (-0.2, "sometimes, some of the time"),
            (0.1, "about half the time, half the time, half of the time"),
        ),
        *((2, "often, frequently"), (4, "usually, most of the time"), (6, "almost always")),
        (9, "always, all the time, all of the time"),
    ),
    _table(
        *((-4, "none"), (-1, "low, small, mild, minor"), (0, "medium, med, moderate, average, normal")),
        *((1, "high, large, big, severe, major"), (4, "critical, extreme")),
    ),
    _table((-1, "difficult, hard"), (1, "easy")),
    _table((-1, "worse"), (1, "better")),
    _table((-1, "less, lower, decreased"), (1, "more, higher, increased")),
    _table((-1, "oppose, opposed"), (1, "support, favor, favour")),
    _table((-1, "negative"), (1, "positive")),
    _table((-1, "false"), (1, "true")),
    _table((-1, "no"), (1, "yes, ")),
)
"""The words of one table belong to one scale. Any other word is negative only by a prefix or a "not"."""

_DAYS = {"second": 1 / 86_400, "minute": 1 / 1440, "min": 1 / 1440, "hour": 1 / 24, "hr": 1 / 24, "day": 1.0}
_DAYS |= {"week": 7, "fortnight": 14, "month": 30, "quarter": 90, "year": 360, "yr": 360}
_PERIOD = re.compile(rf"(?<![a-z])({'|'.join(_DAYS)})s?\b")
_TIMES = _table((1, "once"), (2, "twice, once or twice, a couple of"), (3, "a few"), (4, "several, multiple"))
_RATE = re.compile(
    rf"(?:(less|more) (?:often )?than |about |at least |(almost |nearly ))?"
    rf"(?:({'|'.join(_TIMES)}|\d+)(?: ?(?:-|to|or) ?\d+|\+| or more)?(?: times?| days?)? (?:an?|per|each) |every )"
    rf"({'|'.join(_DAYS)})( or (?:less|more))?"
)
_EVERY = {"daily": "day", "annually": "year"} | {f"{unit}ly": unit for unit in _DAYS}

_GROUPED = r"[1-9]\d{0,2}(?:[,.' ]\d{3})+(?!\d)"
_AMOUNT = re.compile(
    rf"((?<![^(\[ <>])-(?! ))?[$€£¥₹]?({_GROUPED}|\d+(?:\.\d+|,\d\d?(?![\d\])]))?)(k\b|m\b| million)?"
)
_BELOW = r"<=?|≤|under|below|up to|(less|fewer|younger|shorter|lower)( than)?"
_ABOVE = r">=?|≥|\+|over|above|at least|plus|up|(more|older|greater|longer|higher)( than)?"
_NUMBERED = re.compile(r"\(?(\d\d?)\b[-.:=) ]*(\D*?)\)?|(\D+?)[ (]+(\d\d?)\)?")


class Order(NamedTuple):
    positions: list[int]
    """Those of the labels, lowest first. Answers such as "Don't know" come last."""
    is_line: bool
    """Whether a cut anywhere in it makes sense: not so with an answer off the scale, or in a calendar's cycle."""


def natural_order(labels: Collection[str]) -> Order | None:
    if not 1 < len(labels) <= _MOST_LABELS or max(map(len, labels)) > _LONGEST_LABEL:
        return None
    texts = [_plain(label) for label in labels]
    everything = list(range(len(texts)))
    on_scale = [at for at in everything if not _OFF_SCALE.fullmatch(texts[at])]
    for steps in (everything, on_scale)[: 1 + (on_scale != everything)]:
        for reader in (_calendar, _bands, _rates, _ratings, _numbered):
            if len(steps) < (2 if reader is _bands else _FEWEST_STEPS):
                continue
            places = reader([texts[at] for at in steps])
            if places and len(set(places)) == len(steps):
                ranked = [at for _, at in sorted(zip(places, steps, strict=True))]
                is_line = reader is not _calendar and len(steps) == len(texts) >= _FEWEST_STEPS
                return Order(ranked + [at for at in everything if at not in steps], is_line)
    return None


def rating_scores(labels: Sequence[str], is_ordered: bool) -> dict[int, float]:
    """The positions of a rating scale's steps, lowest first, with their scores. Empty if it is no such scale.

    Steps score their own numbers if they have them, and otherwise 1, 2, 3 and so on.
    """
    texts = [_plain(label) for label in labels]
    steps = [at for at, text in enumerate(texts) if not _OFF_SCALE.fullmatch(text)]
    words = [texts[at] for at in steps]
    if len(steps) < _FEWEST_STEPS or _bands(words) or _calendar(words):
        return {}
    if not is_ordered:
        if (order := natural_order(words)) is None:
            return {}
        steps = [steps[at] for at in order.positions]
    found = [re.fullmatch(r"\(?(-?\d\d?)\b\D*", texts[at]) for at in steps]
    numbers = [float(each[1]) for each in found if each]
    is_numbered = len(numbers) == len(steps) and all(low < high for low, high in pairwise(numbers))
    return {at: numbers[place] if is_numbered else place + 1.0 for place, at in enumerate(steps)}


def _plain(label: str) -> str:
    return " ".join(re.sub("[–—−]", "-", label).replace("_", " ").casefold().split()).rstrip(".")


def _calendar(texts: list[str]) -> Places:
    names = next((each for each in (MONTH_NUMBERS, _WEEKDAYS) if all(text in each for text in texts)), None)
    return [names[text] for text in texts] if names else None


def _bands(texts: list[str]) -> Places:
    """Ranges that do not overlap, all in one unit or in units of time."""
    bands, units = [], set()
    in_days = len(set(_PERIOD.findall(" ".join(texts)))) > 1
    for text in texts:
        if (found := _band(text, in_days)) is None:
            return None
        bands.append(found[:2])
        units.add(found[2])
    are_ranges = any(low < high for low, high in bands)
    are_apart = all(lower[1] <= upper[0] for lower, upper in pairwise(sorted(bands)))
    return bands if are_ranges and are_apart and len(units - {""}) <= 1 else None


def _band(text: str, in_days: bool) -> tuple[float, float, str] | None:
    """Its ends, and the words that are left, which name its unit."""
    if text in ("none", "never"):
        return 0, 0, ""
    found = list(_AMOUNT.finditer(text))
    if not 1 <= len(found) <= 2:
        return None
    ends = [_amount(each) for each in found]
    if len(found) == 2 and found[1][3] and not found[0][3] and ends[0] < 1000:  # 10-20k
        ends[0] *= _multiplier(found[1])
    before, *after = _AMOUNT.split(text)[:: _AMOUNT.groups + 1]
    periods = [_PERIOD.search(each) for each in after]
    if (last := periods[-1]) and in_days:
        if re.search(r"\b(a|per)\b", text):  # A rate, which falls as its period grows.
            return None
        ends = [end * _DAYS[(period or last)[1]] for end, period in zip(ends, periods, strict=True)]
    if not re.fullmatch(rf"(age[ds]? ?)?({_BELOW}|{_ABOVE}|between|from|[(\[])? ?", before):
        return None
    if len(ends) == 2:
        if ends[0] >= ends[1] or not re.search(r"-|,|\b(to|and|or|but)\b", after[0]):
            return None
    elif re.search(rf"(?<![a-z])({_BELOW})(?![a-z])", text):
        ends = [-inf, ends[0]]
    elif re.search(rf"(?<![a-z])({_ABOVE})(?![a-z])", text):
        ends = [ends[0], inf]
    words = [word for word in re.findall(r"[^\W\d]+", after[-1]) if word not in ("or", "and")]
    unit = " ".join(word.removesuffix("s") for word in words if not re.fullmatch(f"{_BELOW}|{_ABOVE}", word))
    return ends[0], ends[-1], "time" if last else unit


def _amount(found: re.Match[str]) -> float:
    is_grouped = re.fullmatch(_GROUPED, found[2])
    number = float(re.sub(r"\D", "", found[2]) if is_grouped else found[2].replace(",", "."))
    return number * _multiplier(found) * (-1 if found[1] else 1)


def _multiplier(found: re.Match[str]) -> float:
    is_money = found[0].lstrip("-")[0] in "$€£¥₹"  # Otherwise 5m is metres.
    return {"k": 1e3, "m": 1e6 if is_money else 1, " million": 1e6}.get(found[3], 1)


def _rates(texts: list[str]) -> Places:
    """How often, in times a day: "Weekly", "2-3 times a month"."""
    rates = []
    for text in texts:
        spelled = re.sub(r"\w+ly\b", lambda word: f"every {_EVERY.get(word[0])}", text)
        if text in ("never", "rarely", "less often"):
            rates.append(0 if text == "never" else 1e-6)
        elif found := _RATE.fullmatch(spelled):
            times = _TIMES.get(found[3]) or float(found[3] or 1)
            side = found[1] or found[5] or ("less" if found[2] else "")
            rates.append(times / _DAYS[found[4]] * (0.99 if "less" in side else 1.01 if side else 1))
        else:
            return None
    return rates


def _ratings(texts: list[str]) -> Places:
    """Degrees of one quality: "Not very likely", "Somewhat likely". Or of two opposites, around a midpoint."""
    graded = {text: _degree(text) for text in texts if not _MIDPOINT.fullmatch(text)}
    if all(degree != 1 for degree, _ in graded.values()):  # "Not at all" may leave out what the others name.
        named = max((quality for _, quality in graded.values()), default="")
        graded = {text: (degree, quality or named) for text, (degree, quality) in graded.items()}
    if (polarity := _polarity({quality for _, quality in graded.values()})) is None:
        return None
    # Without degrees or a clear midpoint, labels such as "Yes", "No" and "Maybe" are just answers.
    strengths = {abs(degree * polarity[quality]) for degree, quality in graded.values()}
    if len(strengths) < 2 and not any(text.startswith(("neutral", "neither", "undecided")) for text in texts):
        return None
    return [graded[text][0] * polarity[graded[text][1]] if text in graded else 0 for text in texts]


def _degree(text: str) -> tuple[float, str]:
    """How much, negative after a "not", and of what."""
    if any(text in words for words in _POLARITY):
        return 1, text
    if _NOT_QUITE.search(text):
        return -0.5, " ".join(_NOT_QUITE.sub("", text).split())
    found = _INTENSIFIER.search(text)
    words = re.findall(r"[\w']+", _INTENSIFIER.sub("", text.replace("none ", "not "), count=1))
    degree = (_INTENSITY[found[0]] if found else 1) * (-1 if "not" in words else 1)
    return degree, " ".join(word for word in words if word != "not")


def _polarity(qualities: set[str]) -> dict[str, float] | None:
    """None unless they are all one word, its opposite, or words of one scale."""
    shared = set.intersection(*(set(each.split()) for each in qualities)) if len(qualities) > 1 else set()
    own = {each: " ".join(word for word in each.split() if word not in shared) for each in qualities}
    # "Low risk" and "High risk" differ only in words that a table has.
    for worded, words in product(({each: each for each in qualities}, own), _POLARITY):
        if all(each in words for each in worded.values()):
            return {each: words[worded[each]] for each in qualities}
    stems = {each: re.sub(r"^(dis|un(?!der))", "", text) for each, text in own.items()}
    stems = {
        each: text[2:] if text[:1] == "i" and text[2:] in own.values() else text
        for each, text in stems.items()
    }
    if len(set(stems.values())) > 1:
        return None
    return {each: 1 if stems[each] == own[each] else -1 for each in qualities}


def _numbered(texts: list[str]) -> Places:
    """Steps with numbers, if their words are a scale too or only anchor it: "1 - Poor", "2", "3 - Good"."""
    found = [each for text in texts if (each := _NUMBERED.fullmatch(text))]
    if len(found) < len(texts):
        return None
    numbers = [float(each[1] or each[4]) for each in found]
    words = [(each[2] or each[3] or "").strip(" -") for each in found]
    named = {number for number, word in zip(numbers, words, strict=True) if word}
    are_anchors = named >= {min(numbers), max(numbers)} and len(named) <= min(3, len(texts) - 1)
    return numbers if are_anchors or (all(words) and (_ratings(words) or _rates(words))) else None
