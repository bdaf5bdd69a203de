"""The key to a tree's colours."""

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem, QWidget

from desktop.canvas.colouring import Scale
from desktop.canvas.palette import Type, paint_bar, ramp
from desktop.theme.colours import Colours, colours
from desktop.widgets.layout import row
from desktop.widgets.painting import rounded
from desktop.widgets.text import plain_tip, told_apart
from dtengine.tree.tree import Tree

LINE_HEIGHT = 20
_SWATCH, _GAP, _RAMP_WIDTH, _LONGEST_NAME = 10.0, 14.0, 90.0, 150.0
_MOST_LINES, _LETTERS = 6, 20
_MOST_IN_TIP, _MOST_LISTED_AT_ONCE = 40, 14


def paint_legend(painter: QPainter, box: QRectF, tree: Tree, scale: Scale | None, colours: Colours) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if scale:
        _paint_scale(painter, box, scale, colours)
    else:
        _paint_classes(painter, box, tree, colours)


def paint_swatch(painter: QPainter, x: float, y: float, colour: str) -> float:
    """Returns where the text after it starts."""
    rounded(painter, QRectF(x, y - _SWATCH / 2, _SWATCH, _SWATCH), colour)
    return x + _SWATCH + 6


def legend_height(tree: Tree, scale: Scale | None, width: float) -> int:
    return LINE_HEIGHT * (1 if scale else _class_places(tree, width)[-1][2] + 1)


def _class_places(tree: Tree, width: float) -> list[tuple[str, float, int]]:
    """The target's name and then each class's, with where it starts and on which line, as far as the lines go."""
    face = Type(12)
    title = face.fitted(tree.target.name, min(_LONGEST_NAME, width / 4))
    places, x, line = [(title, 0.0, 0)], face.width(title) + _SWATCH, 0
    for whole in told_apart([tree.target.text(code) for code in range(len(tree.classes))], _LETTERS):
        name = face.fitted(whole, _LONGEST_NAME)
        length = _SWATCH + 6 + face.width(name)
        if x + length > width:
            x, line = 0.0, line + 1
        if line == _MOST_LINES:
            break
        places.append((name, x, line))
        x += length + _GAP
    return places


def _paint_classes(painter: QPainter, box: QRectF, tree: Tree, colours: Colours) -> None:
    face, places, muted = Type(12), _class_places(tree, box.width()), QColor(colours.muted)
    left_out = len(tree.classes) + 1 - len(places)
    for code, (name, start, line) in enumerate(places, start=-1):
        x, y = box.left() + start, box.top() + (line + 0.5) * LINE_HEIGHT
        if code < 0:
            face.write(painter, x, y, name, muted)
        elif left_out and code == len(places) - 2:
            face.write(painter, x, y, f"+{left_out + 1:,}…", QColor(colours.accent))
        else:
            face.write(
                painter, paint_swatch(painter, x, y, colours.of_class(code)), y, name, QColor(colours.text)
            )


def _paint_scale(painter: QPainter, box: QRectF, scale: Scale, colours: Colours) -> None:
    face, y, low, high = Type(12), box.center().y(), scale.text(scale.low), scale.text(scale.high)
    spare = box.width() - face.width(low + high) - 2 * _GAP
    length = min(max(spare - face.width(scale.title), _RAMP_WIDTH / 3), _RAMP_WIDTH)
    title = face.fitted(scale.title, spare - length)
    face.write(painter, box.left(), y, title, QColor(colours.text))
    x = box.left() + face.width(title) + face.width(low) + _GAP
    face.write(painter, x - 5, y, low, QColor(colours.muted), 1)
    face.write(painter, x + length + 5, y, high, QColor(colours.muted))
    hues = ramp(scale, colours, deepest=1.0 if scale.middle is None else 0.7)
    steps = [(i / len(hues), 1 - i / len(hues), hue) for i, hue in enumerate(hues)]
    paint_bar(painter, QRectF(x, y - _SWATCH / 2, length, _SWATCH), steps)


def _scale_text(scale: Scale) -> str:
    if scale.middle is None:
        return f"Deeper colour is higher: {scale.title}"
    return f"{scale.title}: warm above the overall {scale.text(scale.middle)}, and cool below it"


class Legend(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[Tree, Scale | None] | None = None

    def describe(self, tree: Tree, scale: Scale | None) -> None:
        self._shown = tree, scale
        names = [tree.target.text(code) for code in range(min(len(tree.classes), _MOST_IN_TIP))]
        more = ", … Click to list them all." if len(tree.classes) > _MOST_IN_TIP else ""
        classes = f"{tree.target.name}: {', '.join(names)}{more}"
        text = _scale_text(scale) if scale else classes
        self.setToolTip(plain_tip(text))
        self.setAccessibleName(text)
        self.changed.emit()
        self.update()

    def height_at(self, width: float) -> int:
        return legend_height(*self._shown, width) if self._shown else LINE_HEIGHT

    def minimumSizeHint(self) -> QSize:
        return QSize(70, LINE_HEIGHT)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """List every class, since more than a few lines of them would leave no room for the tree."""
        if not self._shown or self._shown[1]:
            return
        tree, classes, popup = self._shown[0], QListWidget(), QFrame(self, Qt.WindowType.Popup)
        popup.setFrameShape(QFrame.Shape.StyledPanel)
        popup.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        popup.setLayout(row(classes, margins=4))
        classes.setIconSize(QSize(12, 12))
        classes.setAccessibleName("All classes")
        classes.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        for code in range(len(tree.classes)):
            line = QListWidgetItem(tree.target.text(code), classes)
            line.setData(Qt.ItemDataRole.DecorationRole, QColor(colours().of_class(code)))
        height = classes.sizeHintForRow(0) * min(classes.count(), _MOST_LISTED_AT_ONCE)
        popup.resize(min(classes.sizeHintForColumn(0) + 40, self.window().width() // 2), height + 16)
        popup.move(event.globalPosition().toPoint())
        popup.show()
        classes.setFocus()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._shown:
            with QPainter(self) as painter:
                paint_legend(painter, QRectF(self.rect()), *self._shown, colours())
