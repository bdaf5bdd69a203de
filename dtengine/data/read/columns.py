"""From named cells to typed columns: the one path that every format takes."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from dtengine.data.column import Column, Spelling
from dtengine.data.frames import column_from_series, unique_names
from dtengine.data.kinds import Kind
from dtengine.data.notes import Note, listed, quoted
from dtengine.data.parse.dates import seconds
from dtengine.data.parse.numbers import bare_numbers
from dtengine.data.parse.texts import floats, joined, may_contain
from dtengine.data.parse.times import may_mix_units, parse_times
from dtengine.data.parse.values import Values
from dtengine.data.read import labels, quantities
from dtengine.data.read.cells import Cells, Field
from dtengine.data.read.options import ReadOptions
from dtengine.data.read.quantities import LocaleHints, Reading
from dtengine.data.retype import retyped
from dtengine.data.text import count_text
from dtengine.errors import DataError, suggestion
from dtengine.progress import Progress
from dtengine.threads import thread_map

Typed = tuple[Column, list[Note]]

_THREADED_ROWS = 10_000
_FIRST_SECOND, _LAST_SECOND = -62_135_596_800, 253_402_300_799  # The years 1 to 9999.


def type_columns(cells: Cells, options: ReadOptions, progress: Progress) -> tuple[list[Column], list[Note]]:
    """Empties `cells` as it goes, so that a table's text and its values are never both whole in memory."""
    notes = _name_fields(cells.fields)
    names = [each.name for each in cells.fields]
    for name in set(options.kinds or ()) - set(names):
        raise DataError(
            f"The option kinds names a column “{name}” that is not there. {suggestion(name, names)}"
        )
    hints, parallel = LocaleHints.of(cells), len(cells) >= _THREADED_ROWS

    def work(field: Field) -> Typed:
        progress.check()
        column, notes = _type_field(field, options, hints)
        if field.from_1904 and column.kind is Kind.NUMBER:
            column = replace(column, spelling=replace(column.spelling, from_1904=True))
        if field.zone or field.codes:
            codes = tuple((code, label) for code, label in field.codes if column.kind.coded)
            column = replace(column, spelling=replace(column.spelling, zone=field.zone, codes=codes))
        notes += quantities.infinity_note(column)
        if field.kind is None and field.name not in (options.kinds or ()):
            notes += quantities.serial_note(column)
        marks = tuple(dict.fromkeys([*(options.missing or column.missing_marks), *field.missing_marks]))
        return replace(column, role=field.role, label=field.label, missing_marks=marks), notes

    typed = thread_map(work, cells.fields, progress, parallel)
    pa.default_memory_pool().release_unused()
    return [column for column, _ in typed], notes + [note for _, own in typed for note in own]


def _name_fields(fields: list[Field]) -> list[Note]:
    given = [each.name for each in fields]
    for each, name in zip(fields, unique_names(given), strict=True):
        each.name = name
    changed = [quoted(each.name) for each, name in zip(fields, given, strict=True) if each.name != name]
    note = Note(f"Columns with no name, or with another's, were named {listed(changed)}.")
    return [note] if changed and any(given) else []


def _type_field(field: Field, options: ReadOptions, hints: LocaleHints) -> Typed:
    cells, field.cells = field.cells, pa.chunked_array([], pa.string())
    wanted = (options.kinds or {}).get(field.name)
    coded = pa.types.is_dictionary(cells.type)
    if not (coded or cells.type in (pa.string(), pa.large_string()) or field.words):
        if pa.types.is_time(cells.type) or pa.types.is_duration(cells.type):
            return _stored_times(field.name, joined(cells), wanted, options.missing or ()), []
        if wanted is None and not options.missing:
            return _stored_column(field.name, joined(cells))
        cells, field.stored = cells.cast(pa.large_string()), True
    may_be_plain = field.kind in (None, Kind.NUMBER) and not (
        coded or field.words or wanted or options.needs_text
    )
    if may_be_plain and (parsed := bare_numbers(cells)) is not None:
        spelling = Spelling(percent=field.percent)
        return Column(name=field.name, kind=Kind.NUMBER, values=parsed, spelling=spelling), []
    values = Values.of(cells)
    del cells
    if options.as_text and not (wanted or field.stored or field.date_format):
        return labels.text_column(field.name, values, exact=True), []
    if options.missing:
        values = values.blanked(values.among(options.missing))

    kind = wanted or field.kind
    notes: list[Note] = []
    if kind is None and not field.words and field.labels is None:
        if (
            options.missing is None
            and len(values.texts) <= 2
            and values.among(("", "NA", "N/A", "NaN")).all()
        ):
            values = values.blanked(values.filled)  # With no words around it, NA is no category.
        reading, notes = _guess(field, values, options, hints)
    else:
        reading = None if kind is None or kind.coded else _read_as(kind, field, values, options, hints, True)
    if reading is None:
        column, more = _coded_column(field, kind, values, options)
        return column, notes + more
    spelling = replace(reading.spelling, percent=reading.spelling.percent or field.percent)
    if reading.kind is Kind.DATE:
        reading.parsed = np.where(reading.parsed < _FIRST_SECOND, np.nan, reading.parsed)
    column = Column(
        name=field.name, kind=reading.kind, values=values.spread(reading.parsed), spelling=spelling
    )
    return column, reading.notes + quantities.stray_note(field.name, values, reading)


def _read_as(
    kind: Kind,
    field: Field,
    values: Values,
    options: ReadOptions,
    hints: LocaleHints,
    is_asked_for: bool = False,
) -> Reading:
    if kind.is_clock:
        return quantities.as_times(field.name, values, kind)
    if kind is Kind.DATE:
        return quantities.as_dates(field, values, options, hints, is_asked_for)
    return quantities.as_numbers(field.name, values, "." if field.stored else options.decimal, hints)


def _guess(
    field: Field, values: Values, options: ReadOptions, hints: LocaleHints
) -> tuple[Reading | None, list[Note]]:
    """Numbers, dates or times if they fit; else None, with a note if they nearly did."""
    name = field.name
    if not quantities.may_be_quantities(values):
        return None, []
    numbers = _read_as(Kind.NUMBER, field, values, options, hints)
    if quantities.fits(values, numbers.parsed):
        codes = quantities.codes_among(values, numbers.parsed)
        if not codes.any():
            return numbers, []
        example = values.texts[int(codes.argmax())].as_py()
        note = Note(f"{quoted(name)} was kept as text, since it has codes such as {example}.", name, "kinds")
        return None, [note] * (values.rows_with(codes) < 0.02 * values.rows_with(values.filled))
    dates = _read_as(Kind.DATE, field, values, options, hints)
    if quantities.fits(values, dates.parsed):
        return dates, []
    readings = [numbers, dates]
    if may_contain(values.texts, b":"):
        readings.append(times := quantities.as_times(name, values, Kind.DURATION if field.elapsed else None))
        if quantities.fits(values, times.parsed):
            if not may_mix_units(values.texts):
                return times, []
            text = (
                f"{quoted(name)} stays text: its short times may be minutes or hours. Write all as h:mm:ss."
            )
            return None, [Note(text, name, "kinds")]
    for reading in readings:
        good, words = np.isfinite(reading.parsed), quantities.strays(values, reading.parsed)
        few_words = len(values.texts.filter(words).unique()) <= 5
        if few_words and good.sum() > 10 and values.rows_with(words) < 0.25 * values.rows_with(good):
            example = quoted(values.texts[int(words.argmax())].as_py())
            text = f"{quoted(name)} is mostly {reading.kind}s, but stays text for values like {example}."
            return None, [Note(text, name, "kinds")]
    return None, []


def _coded_column(field: Field, kind: Kind | None, values: Values, options: ReadOptions) -> Typed:
    name, notes, marks = field.name, [], tuple[str, ...]()
    if field.labels is not None and kind is not Kind.TEXT:
        return labels.declared_column(name, kind or Kind.CATEGORY, values.distinct(), field.labels)
    if options.missing is None and not field.words and (unknown := values.among(("?",))).any():
        count = count_text(values.rows_with(unknown), "row")
        notes.append(Note(f"In {quoted(name)}, “?” was read as missing ({count}).", name, "missing"))
        values, marks = values.blanked(unknown), ("?",)
    if kind is None and (identifiers := labels.identifier_column(name, values)):
        return replace(identifiers, missing_marks=marks), notes
    values = values.distinct()
    if (kind or labels.kind_of_words(values)) is Kind.TEXT:
        return replace(labels.text_column(name, values, exact=False), missing_marks=marks), notes
    column, more = labels.category_column(name, kind, values, options.merge_spellings is not False)
    return replace(column, missing_marks=marks), notes + more


def _stored_times(name: str, cells: pa.Array, wanted: Kind | None, missing: tuple[str, ...]) -> Column:
    """From times of day or durations in microseconds."""
    parsed = floats(cells.cast(pa.int64())) / 1e6
    parsed[np.isin(parsed, parse_times(missing))] = np.nan
    kind = Kind.TIME if pa.types.is_time(cells.type) else Kind.DURATION
    return retyped(Column(name=name, kind=kind, values=parsed), wanted or kind)


def _stored_column(name: str, cells: pa.Array) -> Typed:
    """A column that its file holds as numbers, dates or booleans."""
    if pa.types.is_boolean(cells.type):
        return column_from_series(name, cells.to_pandas().astype("boolean")), []
    if pa.types.is_timestamp(cells.type):
        kind, parsed = Kind.DATE, seconds(cells)
        parsed = np.where((parsed < _FIRST_SECOND) | (parsed > _LAST_SECOND), np.nan, parsed)
    else:
        kind, parsed = Kind.NUMBER, floats(cells)
    lost = int(np.count_nonzero(np.isnan(parsed))) if kind is Kind.DATE else 0
    lost -= cells.is_null(nan_is_null=True).true_count if lost else 0
    note = Note(f"In {quoted(name)}, values out of range are missing ({count_text(lost, 'row')}).", name)
    return Column(name=name, kind=kind, values=parsed), [note] * bool(lost)
