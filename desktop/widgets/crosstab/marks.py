"""The charts of a contingency table, with their keys and labels. Rows run down each one, as in the grid."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from matplotlib.figure import Figure

from desktop.theme.colours import Colours
from desktop.theme.fonts import SMALL
from desktop.widgets.crosstab.display import Cell, Display, surprise_colour
from desktop.widgets.crosstab.sketch import LINE, Box, Sketch, fitted, text_width
from desktop.widgets.text import told_apart
from dtengine.stats.association import Counts
from dtengine.stats.crosstab import Measure

_MOST_CELLS = 5000
_MARGIN = 12
_BAR_ROW, _CLUSTERED_BAR, _HEAT_ROW = 52, 22, 64
_BAR_SHARE = 0.72
_STACKABLE = (Measure.COUNT, Measure.ROW_SHARE, Measure.TOTAL_SHARE, Measure.EXPECTED)
GAP = 8
_MOST_LABELS = 40
_ROOMY_COLUMN, _TALLEST_LABEL = 76, 90
_SWATCH = 10
_LONGEST_ENTRY = 150
_MOST_KEY_LINES = 4
_RAMP_STEPS, _RAMP_STEP = 12, 7
_CLOSEST_LABELS = 12
_NARROWEST_PANEL, _PANEL_GAP = 70, 14
_TITLE = LINE + 2
_LETTERS_IN_ENTRY = 18


def draw_table(display: Display, kind: str, figure: Figure, theme: Colours) -> None:
    sketch, table = Sketch(figure, theme), display.table
    box = sketch.box.inset(_MARGIN, _MARGIN / 2, _MARGIN, _MARGIN)
    if table.counts.size > _MOST_CELLS or not table.total:
        advice = "Too many cells to draw. Show fewer values." if table.total else "There are no rows to draw."
        sketch.write(box.left + box.width / 2, box.middle, fitted(advice, box.width), theme.muted, 0.5)
    else:
        by_area = kind == "mosaic" and display.measure not in (Measure.MEAN, Measure.RESIDUAL)
        heading = table.heading(Measure.COUNT if by_area else display.measure)
        sketch.title(box, f"{heading}: {display.title}")
        _KINDS[kind if len(table.axes) > 1 else "bars"](sketch, box.inset(top=LINE + 4), display)
    sketch.finish(display)


def _bars(sketch: Sketch, box: Box, display: Display) -> None:
    if len(display.table.axes) > 1:
        box = draw_column_key(sketch, box, display)
    is_stacked = len(display.table.axes) > 1 and display.measure in _STACKABLE
    (_stacked if is_stacked else _clustered)(sketch, box, display)


def _stacked(sketch: Sketch, box: Box, display: Display) -> None:
    figures, colours = np.nan_to_num(display.figures[display.measure]), display.level_colours(1, sketch.theme)
    longest = figures[:-1, -1].max() or 1.0
    end_measure = Measure.COUNT if display.measure is Measure.ROW_SHARE else display.measure
    ends = display.figures[end_measure][:-1, -1]
    end_room = text_width(display.text(np.nan_to_num(ends).max(), end_measure)) + GAP
    for layer, panel in panels(sketch, box, display, _BAR_ROW):
        pitch = panel.height / len(ends)
        has_ends = pitch >= LINE * 0.75 and panel.width > 3 * end_room
        scale = (panel.width - end_room * has_ends) / longest
        for row in range(len(ends)):
            bar = Box(panel.left, panel.top + (row + (1 - _BAR_SHARE) / 2) * pitch, 0, pitch * _BAR_SHARE)
            for column in np.flatnonzero(figures[row, :-1, layer]).tolist():
                cell = Cell(row, column, layer)
                bar = bar._replace(left=bar.right, width=figures[cell] * scale)
                sketch.fill(bar.inset(right=bar.width > 4), colours[column], cell)
                sketch.note_inside(bar, display.text(figures[cell]), colours[column])
            if has_ends:
                text = display.text(ends[row, layer], end_measure)
                sketch.note(bar.right + 5, bar.middle, text, sketch.theme.muted)


def _clustered(sketch: Sketch, box: Box, display: Display) -> None:
    theme, figures = sketch.theme, display.figures[display.measure][:-1, :-1]
    rows, columns, _ = figures.shape
    lengths = figures - display.baseline
    low, high = (float(end(np.nan_to_num(lengths), initial=0)) for end in (np.min, np.max))
    text_room = max(text_width(display.text(display.baseline + end)) for end in (low, high)) + 2 * GAP
    one_way = len(display.table.axes) == 1
    colours = display.level_colours(0 if one_way else 1, theme)
    if one_way and (display.table.axes[0].name != display.target or display.measure is Measure.MEAN):
        colours = [theme.tint(display.hue(theme), 0.8)] * rows
    for layer, panel in panels(sketch, box, display, max(_BAR_ROW, columns * _CLUSTERED_BAR / _BAR_SHARE)):
        pitch = panel.height / rows
        thickness = pitch * _BAR_SHARE / columns
        has_text = thickness >= LINE * 0.6 and panel.width > 2 * text_room
        scale = (panel.width - text_room * has_text) / (high - low or 1)
        zero = panel.left - low * scale
        sketch.fill(Box(zero - 1, panel.top, 1, panel.height), theme.edge)
        for row, column in np.argwhere(np.isfinite(figures[:, :, layer])).tolist():
            length = lengths[cell := Cell(row, column, layer)]
            top = panel.top + (row + (1 - _BAR_SHARE) / 2) * pitch + column * thickness
            bar = Box(zero + min(length, 0) * scale, top, abs(length) * scale, thickness - (thickness > 4))
            sketch.fill(bar, colours[row if one_way else column], cell)
            if has_text:
                sketch.note(bar.right + 5, bar.middle, display.text(figures[cell]), theme.muted)


def _heat_map(sketch: Sketch, box: Box, display: Display) -> None:
    theme, figures, (rows, columns) = sketch.theme, display.figures[display.measure], display.table.axes[:2]
    box = draw_column_labels(sketch, draw_heat_key(sketch, box, display), display, _HEAT_ROW)
    widest_figure = max(text_width(display.text(end)) for end in display.span) + 8
    for layer, panel in panels(sketch, box, display, _HEAT_ROW):
        width, height = panel.width / len(columns), panel.height / len(rows)
        gap = 2 if min(width, height) > SMALL else 0
        for row, column in np.argwhere(np.isfinite(figures[:-1, :-1, layer])).tolist():
            cell = Cell(row, column, layer)
            tile = Box(panel.left + column * width, panel.top + row * height, width - gap, height - gap)
            colour = _seen_on_surface(display.heat(cell, theme), theme)
            sketch.fill(tile, colour, cell)
            if width >= widest_figure:
                sketch.note_inside(tile, display.text(figures[cell]), colour)


def _mosaic(sketch: Sketch, box: Box, display: Display) -> None:
    """A tile's area is its count: layers and rows share out the height, and columns the width."""
    theme, counts, (rows, columns, *layers) = sketch.theme, display.figures[Measure.COUNT], display.table.axes
    by_heat = display.measure in (Measure.MEAN, Measure.RESIDUAL)
    box = (draw_heat_key if by_heat else draw_column_key)(sketch, box, display)
    colours = display.level_colours(1, theme)
    outer = label_room(layers[0].labels, box, 0.2) + GAP if layers else 0
    inner = label_room(rows.labels, box, 0.25)
    box = box.inset(left=outer + inner)
    blocks = _shared_out(counts[-1, -1], box.top, box.height, 10)
    for axis in layers:
        _label_spans(sketch, axis.labels, blocks, box.left - inner - GAP, outer - GAP)
    for layer, (start, extent) in blocks.items():
        if layers:
            sketch.fill(Box(box.left - inner - GAP - 2, start, 2, extent), theme.edge)
        bands = _shared_out(counts[:-1, -1, layer], start, extent, 3)
        _label_spans(sketch, rows.labels, bands, box.left, inner)
        for row, (top, height) in bands.items():
            for column, (left, width) in _shared_out(counts[row, :-1, layer], box.left, box.width, 2).items():
                cell, tile = Cell(row, column, layer), Box(left, top, width, height)
                colour = _seen_on_surface(display.heat(cell, theme), theme) if by_heat else colours[column]
                sketch.fill(tile, colour, cell)
                text = columns.labels[column] if by_heat else display.text(counts[cell], Measure.COUNT)
                sketch.note_inside(tile, fitted(text, box.width), colour)


def _shared_out(amounts: Counts, start: float, extent: float, gap: float) -> dict[int, tuple[float, float]]:
    """The start and extent of each level that has any rows."""
    levels = np.flatnonzero(amounts)
    gap = min(gap, extent / 5 / len(levels))
    extents = amounts[levels] / amounts.sum() * (extent - gap * (len(levels) - 1))
    starts = start + np.cumsum(extents + gap) - extents - gap
    return dict(zip(levels.tolist(), zip(starts.tolist(), extents.tolist(), strict=True), strict=True))


def _label_spans(
    sketch: Sketch, labels: tuple[str, ...], spans: dict[int, tuple[float, float]], x: float, room: float
) -> None:
    middles = {level: start + extent / 2 for level, (start, extent) in spans.items() if extent >= LINE / 2}
    draw_labels(sketch, [labels[level] for level in middles], list(middles.values()), x, room)


def _seen_on_surface(colour: str, theme: Colours) -> str:
    return theme.hover if colour == theme.surface else colour


_KINDS: dict[str, Callable[[Sketch, Box, Display], None]] = {
    "bars": _bars,
    "heat": _heat_map,
    "mosaic": _mosaic,
}


def draw_key(sketch: Sketch, box: Box, name: str, entries: Sequence[tuple[str, str]]) -> Box:
    """Labels with their colours, along the top. Returns the room that is left."""
    name = fitted(name, _LONGEST_ENTRY)
    sketch.write(box.left, box.top + LINE / 2, name, sketch.theme.muted)
    x, lines = box.left + text_width(name) + 1.5 * GAP, 1
    labels = told_apart([label for label, _ in entries], _LETTERS_IN_ENTRY)
    most_lines = max(_MOST_KEY_LINES, int(box.height / LINE / 2.5))
    for place, (_, colour) in enumerate(entries):
        text, rest = fitted(labels[place], _LONGEST_ENTRY), f"+{len(entries) - place} more"
        width = _SWATCH + 5 + text_width(text)
        if x + width > box.right and lines < most_lines:
            x, lines = box.left, lines + 1
        y = box.top + (lines - 0.5) * LINE
        if lines == most_lines and x + width + text_width(rest) + GAP > box.right:
            sketch.write(x, y, rest, sketch.theme.muted)
            break
        sketch.fill(Box(x, y - _SWATCH / 2, _SWATCH, _SWATCH), colour)
        sketch.write(x + _SWATCH + 5, y, text, sketch.theme.text)
        x += width + 1.5 * GAP
    return box.inset(top=lines * LINE + GAP)


def draw_column_key(sketch: Sketch, box: Box, display: Display) -> Box:
    axis = display.table.axes[1]
    entries = zip(axis.labels, display.level_colours(1, sketch.theme), strict=True)
    return draw_key(sketch, box, axis.name, list(entries))


def draw_heat_key(sketch: Sketch, box: Box, display: Display) -> Box:
    theme = sketch.theme
    if display.measure is Measure.RESIDUAL:
        entries = [("more", surprise_colour(0.8, theme)), ("fewer", surprise_colour(-0.8, theme))]
        return draw_key(sketch, box, "Against expected", entries)
    low, high = map(display.text, display.span)
    x, y = box.left + text_width(low) + 6, box.top + LINE / 2
    sketch.write(box.left, y, low, theme.muted)
    for strength in np.linspace(0.08, 1, _RAMP_STEPS):
        sketch.fill(Box(x, y - _SWATCH / 2, _RAMP_STEP, _SWATCH), theme.tint(display.hue(theme), strength))
        x += _RAMP_STEP
    sketch.write(x + 6, y, high, theme.muted)
    return box.inset(top=LINE + GAP)


def label_room(labels: Sequence[str], box: Box, share: float = 0.3) -> float:
    return min(max(map(text_width, labels)), box.width * share) + GAP


def draw_labels(
    sketch: Sketch, labels: Sequence[str], middles: Sequence[float], x: float, room: float
) -> None:
    """Down the left of x, leaving out those that would overlap."""
    last = -math.inf
    for label, y in zip(labels, middles, strict=True):
        if y - last >= _CLOSEST_LABELS:
            sketch.write(x - GAP, y, fitted(label, room - GAP), sketch.theme.text, 1)
            last = y


def draw_column_labels(sketch: Sketch, box: Box, display: Display, tallest_row: float) -> Box:
    """Under the panels, upright if they are narrow. Returns the room that is left for the panels."""
    labels, colour = display.table.axes[1].labels, sketch.theme.muted
    longest = max(map(text_width, labels)) + 4
    width = _panel_boxes(box.inset(bottom=LINE), display, tallest_row)[0].width / len(labels)
    is_upright = width < min(longest, _ROOMY_COLUMN)
    room = min(longest, _TALLEST_LABEL, box.height / 4) + 2 if is_upright else LINE
    box = box.inset(bottom=room)
    lowest = list({each.left: each for each in _panel_boxes(box, display, tallest_row)}.values())
    for panel in lowest if len(lowest) * len(labels) <= _MOST_LABELS else lowest[:1]:
        width, y = panel.width / len(labels), panel.top + panel.height
        for column in range(0, len(labels), math.ceil(_CLOSEST_LABELS / max(width, 1))):
            x = panel.left + (column + 0.5) * width
            if is_upright and text_width(labels[column]) > width - 4:
                sketch.write_upright(x, y + 4, fitted(labels[column], room - 4), colour)
            else:
                sketch.write(x, y + LINE / 2, fitted(labels[column], width - 4), colour, 0.5)
    return box


def panels(sketch: Sketch, box: Box, display: Display, tallest_row: float) -> Iterator[tuple[int, Box]]:
    """Each layer and the room for its marks, once it has its title and row labels."""
    rows, boxes = display.table.axes[0], _panel_boxes(box, display, tallest_row)
    firsts = [each for each in boxes if each.left == boxes[0].left]
    for marks in firsts if len(firsts) * len(rows) <= _MOST_LABELS else firsts[:1]:
        middles = marks.top + (np.arange(len(rows)) + 0.5) * marks.height / len(rows)
        draw_labels(sketch, rows.labels, middles.tolist(), marks.left, marks.left - box.left)
    for axis in display.table.axes[2:]:
        named = [f"{axis.name}: {label}" for label in axis.labels]
        is_roomy = max(map(text_width, named)) < boxes[0].width * 0.95
        for marks, title in zip(boxes, named if is_roomy else axis.labels, strict=True):
            if marks.height >= LINE:
                sketch.title(marks._replace(top=marks.top - _TITLE), title)
    return enumerate(boxes)


def _panel_boxes(box: Box, display: Display, tallest_row: float) -> list[Box]:
    """As few side by side as leave every row a line for its label."""
    rows, layers = display.table.axes[0], display.table.axes[2:]
    count, title = (len(layers[0]), _TITLE) if layers else (1, 0)
    box = box.inset(left=label_room(rows.labels, box))
    most_across = max(min(count, int(box.width // _NARROWEST_PANEL)), 1)
    wanted = title + len(rows) * (_CLOSEST_LABELS + 2) + GAP
    fitting = (across for across in range(1, most_across) if math.ceil(count / across) * wanted <= box.height)
    down = math.ceil(count / next(fitting, most_across))
    across = math.ceil(count / down)
    width = (box.width + _PANEL_GAP) / across
    height = min((box.height + GAP) / down, title + len(rows) * tallest_row + GAP)
    places = (divmod(layer, across) for layer in range(count))
    return [
        Box(box.left + place * width, box.top + line * height, width, height).inset(
            top=min(title, height / 2), right=_PANEL_GAP, bottom=min(GAP, height / 4)
        )
        for line, place in places
    ]
