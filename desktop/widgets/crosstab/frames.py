"""What surrounds a chart's marks: its key, its labels and a panel for each layer."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from desktop.widgets.crosstab.display import Display, surprise_colour
from desktop.widgets.crosstab.sketch import LINE, Box, Sketch, fitted, text_width
from dtengine.stats.crosstab import Measure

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


def draw_key(sketch: Sketch, box: Box, name: str, entries: Sequence[tuple[str, str]]) -> Box:
    """Labels with their colours, along the top. Returns the room that is left."""
    name = fitted(name, _LONGEST_ENTRY)
    sketch.write(box.left, box.top + LINE / 2, name, sketch.theme.muted)
    x, lines = box.left + text_width(name) + 1.5 * GAP, 1
    for place, (label, colour) in enumerate(entries):
        text, rest = fitted(label, _LONGEST_ENTRY), f"+{len(entries) - place} more"
        width = _SWATCH + 5 + text_width(text)
        if x + width > box.right and lines < _MOST_KEY_LINES:
            x, lines = box.left, lines + 1
        y = box.top + (lines - 0.5) * LINE
        if lines == _MOST_KEY_LINES and x + width + text_width(rest) + GAP > box.right:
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
