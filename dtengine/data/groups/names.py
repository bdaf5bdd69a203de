"""What a column's name suggests about it. Values alone cannot tell a customer's number from a postcode."""

import re
from enum import Enum, auto

from dtengine.data.column import Column
from dtengine.data.kinds import Kind
from dtengine.data.unfit import name_words

_PEOPLE = """
    customer cust client patient pat subject subj person individual indiv user member household hh hhld family
    respondent resp participant student pupil child mother employee emp worker account acct subscriber donor
    borrower applicant policyholder holder buyer shopper guest visitor player driver panelist panellist owner
    kunde kunden haushalt cliente paciente usuario hogar klant
"""
_SETTINGS = """
    region state country nation county city town district province area zone territory zip zipcode postcode postal
    plz neighborhood neighbourhood borough municipality location place market store shop branch station airport
    origin destination dest route product prod sku item article brand make model vendor category class type kind
    plan segment channel campaign department dept division occupation job industry sector diagnosis icd status
    date day week month quarter year yr period time timestamp hour wave season
    land stadt produkt artikel ciudad pais producto produit ville pays
"""
_MEASURES = """
    age price cost amount amt income salary wage fee fare balance total sum count quantity qty score rate rating
    size weight wgt height length distance duration tenure limit spend revenue sales charges percent pct
"""
_IDS = {"id", "uid", "uuid", "guid", "identifier", "ssn", "mrn", "email"}
_ENDINGS = {"key", "no", "nr", "num", "number", "code", "ref", "name", "hash", "#"}


class Hint(Enum):
    PERSON = auto()
    """customer_id, or just id."""
    IDENTIFIER = auto()
    """order_id, or subject, which may be something else."""
    NONE = auto()
    MEASURE = auto()
    SETTING = auto()
    """A place, a product or a time: many rows share it, and new rows will too."""


_HINTS = {
    word: hint
    for hint, words in ((Hint.PERSON, _PEOPLE), (Hint.SETTING, _SETTINGS), (Hint.MEASURE, _MEASURES))
    for word in words.split()
}
_JOINED = re.compile(rf"({'|'.join(_HINTS)}|[psu])(id|no|nr|num|number|nummer|code|key|name)")


def hint_of(column: Column) -> Hint:
    """Where its name says nothing, a value such as "Store 12" may."""
    if column.kind is Kind.DATE:
        return Hint.SETTING
    hint, first = _hint_in(column.name), str(column.labels[0]) if len(column.labels) else ""
    is_numbered_setting = first[-1:].isdigit() and _hint_in(first) is Hint.SETTING
    return Hint.SETTING if hint is Hint.NONE and is_numbered_setting else hint


def _hint_in(name: str) -> Hint:
    """The last word that says anything decides: customer_region is a region, and store_customer a customer."""
    words = [part for word in name_words(name) for part in _parts(word)]
    has_id = bool(_IDS & set(words))
    marked = has_id or bool(_ENDINGS & set(words))
    telling = [word for word in words if word not in _IDS | _ENDINGS]
    if not telling:
        return Hint.PERSON if has_id else Hint.IDENTIFIER if marked else Hint.NONE
    hint = _HINTS.get(telling[-1], Hint.NONE)
    if hint is Hint.PERSON:
        return hint if marked else Hint.IDENTIFIER if len(words) == 1 else Hint.NONE
    if has_id and hint is not Hint.SETTING:
        return Hint.IDENTIFIER
    return Hint.SETTING if hint is Hint.NONE and _HINTS.get(telling[0]) is Hint.SETTING else hint


def _parts(word: str) -> tuple[str, ...]:
    joined = _JOINED.fullmatch(word)
    return joined.groups() if joined else (word,)
