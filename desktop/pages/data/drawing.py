"""How a column of the grid looks: its heading and its cells."""

from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QColor, QFontMetrics, QPainter

from desktop.pages.data.sheet import Sheet
from desktop.theme.colours import colours
from desktop.theme.fonts import font
from desktop.theme.icons import icon
from desktop.widgets.painting import LEFT, RIGHT, write
from dtengine.data.column import Column
from dtengine.data.kinds import Kind, Role
from dtengine.data.summary import Summary, missing_text
from dtengine.data.text import rounded_text, value_text
from dtengine.data.unfit import spread_sample

HEADING_HEIGHT, ROW_HEIGHT, PADDING = 104, 26, 10
SORT_SIZE = 28
"""The square at the top right of a heading that sorts when clicked."""
KIND_NAMES = {
    Kind.NUMBER: "Number",
    Kind.CATEGORY: "Category",
    Kind.ORDERED: "Ordered category",
    Kind.DATE: "Date",
    Kind.TEXT: "Text",
}

_USUAL_WIDTHS = {Kind.NUMBER: 130, Kind.CATEGORY: 136, Kind.ORDERED: 136, Kind.DATE: 160, Kind.TEXT: 220}
_WIDEST = 260
_WIDEST_FITTED = 600
_LONGEST_SHOWN = 200
_WIDEST_BAR = 22


def usual_width(column: Column, metrics: QFontMetrics) -> int:
    named = metrics.horizontalAdvance(column.name[:_LONGEST_SHOWN]) + PADDING + SORT_SIZE + 4
    return min(max(named, _USUAL_WIDTHS[column.kind]), _WIDEST)


def fitted_width(column: Column, metrics: QFontMetrics) -> int:
    texts = [column.name, *(value_text(column, value) for value in spread_sample(column.values, 100))]
    widest = max(metrics.horizontalAdvance(text[:_LONGEST_SHOWN]) for text in texts)
    return min(widest + PADDING + SORT_SIZE + 4, _WIDEST_FITTED)


def heading_tip(sheet: Sheet, column: Column) -> str:
    summary = sheet.summaries.get(column.name)
    lines = [
        column.name,
        summary.text if summary else "",
        sheet.flag(column),
        "Click to prepare this column.",
    ]
    return "\n".join(filter(None, lines))


def draw_heading(painter: QPainter, box: QRect, sheet: Sheet, column: Column) -> None:
    ink, role, summary = colours(), sheet.role(column), sheet.summaries.get(column.name)
    left, width = box.left() + PADDING, box.width() - 2 * PADDING
    name_box = QRect(left, 6, box.width() - PADDING - SORT_SIZE, 20)
    write(painter, name_box, column.name, ink.muted if role is Role.IGNORED else ink.text, bold=True)
    if sheet.sort and sheet.sort.name == column.name:
        arrow = icon("arrow-down" if sheet.sort.descending else "arrow-up", "accent")
    else:
        arrow = icon("arrows-down-up", "disabled")
    arrow.paint(painter, QRect(box.right() - 22, 9, 14, 14))

    kind = "Bands" if column.recipe.band_edges else column.kind.title()
    write(painter, QRect(left, 26, width, 16), kind, ink.muted, small=True)
    if summary:
        write(painter, QRect(left, 84, width, 16), missing_text(summary), ink.muted, small=True)
    badge, colour = _badge(sheet, column, role)
    if summary:
        _draw_bars(
            painter, QRectF(left, 48, width, 32), summary, colour if badge else ink.tint(ink.muted, 0.6)
        )
    taken = painter.fontMetrics().horizontalAdvance(kind) + 4
    colour = ink.muted if role is Role.IGNORED else colour
    write(
        painter, QRect(left + taken, 26, width - taken + 4, 16), badge, colour, RIGHT, bold=True, small=True
    )


def draw_cells(painter: QPainter, box: QRect, sheet: Sheet, column: Column, values: list[float]) -> None:
    """`box` is that of the first cell."""
    ink, metrics = colours(), QFontMetrics(font())
    colour = ink.muted if sheet.role(column) is Role.IGNORED else ink.text
    is_number = column.kind is Kind.NUMBER
    box = box.adjusted(PADDING, 0, -PADDING, 0)
    for value in values:
        text = value_text(column, value)
        if is_number and metrics.horizontalAdvance(text) > box.width():
            # Cutting a number short could hide its size.
            text = f"≈ {rounded_text(value, column.spelling.percent)}"
        write(painter, box, text or "–", colour if text else ink.disabled, RIGHT if is_number else LEFT)
        box.translate(0, ROW_HEIGHT)


def _badge(sheet: Sheet, column: Column, role: Role) -> tuple[str, str]:
    ink = colours()
    if column.name in sheet.giveaways:
        return "Give-away", ink.warning
    if role is Role.IGNORED:
        return "Ignored" if column.role is Role.IGNORED else "Left out", ink.edge
    return "" if role is Role.INPUT else role.title(), ink.accent


def _draw_bars(painter: QPainter, box: QRectF, summary: Summary, colour: str) -> None:
    counts = [count for _, count in summary.bars]
    step = min(box.width() / max(len(counts), 1), _WIDEST_BAR)
    for place, count in enumerate(counts):
        if count:
            height = max(round(box.height() * count / max(counts)), 1)
            left, right = (round(box.left() + edge * step) for edge in (place, place + 1))
            painter.fillRect(QRectF(left, box.bottom() - height, right - left - 1, height), QColor(colour))
