"""The charts of a contingency table. Rows run down each one, as they do in the grid."""

from collections.abc import Callable

import numpy as np
from matplotlib.figure import Figure

from desktop.theme.colours import Colours
from desktop.theme.fonts import SMALL
from desktop.widgets.crosstab.display import Cell, Display
from desktop.widgets.crosstab.frames import (
    GAP,
    draw_column_key,
    draw_column_labels,
    draw_heat_key,
    draw_labels,
    label_room,
    panels,
)
from desktop.widgets.crosstab.sketch import LINE, Box, Sketch, fitted, text_width
from dtengine.stats.association import Counts
from dtengine.stats.crosstab import Measure

_MOST_CELLS = 5000
_MARGIN = 12
_BAR_ROW, _CLUSTERED_BAR, _HEAT_ROW = 52, 22, 64
_BAR_SHARE = 0.72
_STACKABLE = (Measure.COUNT, Measure.ROW_SHARE, Measure.TOTAL_SHARE, Measure.EXPECTED)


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
