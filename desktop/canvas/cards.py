"""Nodes as cards, and the labels on their edges: in full from near, and in brief from further off."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from desktop.canvas.camera import FULL_ZOOM, Camera
from desktop.canvas.colouring import NO_COLOUR
from desktop.canvas.palette import Palette, Type, paint_bar
from desktop.canvas.presenters.presenter import Segment
from desktop.canvas.scene import Places, Scene
from desktop.widgets.painting import rounded
from desktop.widgets.text import told_apart
from dtengine.data.text import count_text, rounded_count, value_text
from dtengine.graph.layout import LABEL_GAP, Direction
from dtengine.graph.sizes import LABEL_HEIGHT, LABEL_PADDING, NODE_HEIGHT, NODE_PADDING, QUESTION_HEIGHT

TAG_HEIGHT = 16.0

_CARDS_KEPT = 4096
_CATEGORIES_TRIED = (8, 5, 3, 2, 1)
_GHOST_OPACITY = 0.5
_TAG_PADDING = 10.0
_SPACE, _SHORTEST_UNIT = 4.0, 36.0
_WIDEST_NAME = 160.0
_LEAST_ROOM = np.array((56.0, TAG_HEIGHT + 2))
_MOST_NAMED = 48
_LETTERS_IN_HEADLINE, _LETTERS_IN_QUESTION = 16, 19


@dataclass(frozen=True)
class _Card:
    title: str
    """All that it says from far off."""
    figure: str
    unit: str
    number: str
    rows: str
    corner: str
    question: str
    pill: str
    pill_colour: str
    segments: list[Segment]
    fill: QColor
    outline: QPen
    is_ghost: bool
    is_locked: bool


class Cards:
    """Points are the centres of nodes in the view."""

    def __init__(self, scene: Scene, palette: Palette) -> None:
        self._scene, self._palette = scene, palette
        self._is_narrowed = bool((scene.sizes[:, 0] < scene.diagram.sizes.node_width[scene.nodes]).any())
        tree = scene.diagram.drawn
        self._short_classes = _shortened(tree.summary.legend, _LETTERS_IN_HEADLINE)
        self._short_questions = _shortened(tree.tested, _LETTERS_IN_QUESTION)
        self._card = lru_cache(_CARDS_KEPT)(self._describe)
        self._edge_text = lru_cache(_CARDS_KEPT)(self._fit_edge)
        self._edge_texts = lru_cache(_CARDS_KEPT)(self._list_edge)

    def paint(self, painter: QPainter, place: int, x: float, y: float, camera: Camera) -> None:
        card, width = self._card(place), float(self._scene.sizes[place, 0])
        across, zoom = camera.card_scale.tolist()
        if card.is_ghost:
            painter.setOpacity(_GHOST_OPACITY)
        if zoom >= FULL_ZOOM:
            painter.save()
            painter.translate(x, y)
            painter.scale(zoom, zoom)
            self._paint_full(painter, card, width)
            self._paint_label(painter, place, 0.0, 0.0, 1.0, 1.0, self._palette.small)
            painter.restore()
        else:
            self._paint_brief(painter, card, centred(x, y, width * across, NODE_HEIGHT * zoom))
            self._paint_label(painter, place, x, y, across, zoom, self._palette.tiny)
        if card.is_ghost:
            painter.setOpacity(1.0)

    def name_width(self, place: int, room: float) -> float:
        return min(self._palette.brief.width(self._card(place).title) + _TAG_PADDING + 1, room)

    def paint_name(self, painter: QPainter, place: int, x: float, y: float, width: float) -> None:
        """In place of a card that would be too small to read."""
        card, brief = self._card(place), self._palette.brief
        text = brief.fitted(card.title, width - _TAG_PADDING)
        _paint_box(painter, centred(x, y, width, TAG_HEIGHT), 4, card.fill, card.outline)
        brief.write(painter, x, y, text, self._palette.muted if card.is_ghost else self._palette.text, 0.5)

    def paint_handle(self, painter: QPainter, place: int, x: float, y: float) -> None:
        """The button that expands a collapsed node, with how many it hides, or collapses an open one."""
        scene, palette, node = self._scene, self._palette, self._scene.nodes[place]
        text = f"+{scene.diagram.n_beneath(node):,}" if scene.collapsed[node] else "−"
        box = centred(x, y, max(palette.tiny.width(text) + 12, TAG_HEIGHT), TAG_HEIGHT - 2)
        _paint_box(painter, box, box.height() / 2, palette.surface, QPen(palette.muted))
        palette.tiny.write(painter, x, y, text, palette.text, 0.5)

    def _paint_full(self, painter: QPainter, card: _Card, width: float) -> None:
        palette, right = self._palette, width / 2 - NODE_PADDING
        _paint_box(painter, centred(0, 0, width, NODE_HEIGHT), 7, card.fill, card.outline)
        paint_bar(painter, QRectF(-right, 0, 2 * right, 4), card.segments)
        palette.headline.write(painter, -right, -12, card.figure, palette.text)
        after = palette.headline.width(card.figure) + _SPACE - right
        palette.small.write(painter, after, -11, card.unit, palette.text)
        palette.tiny.write(painter, right + 1, -14, card.number, palette.muted, 1)
        palette.small.write(painter, -right, 13.5, card.rows, palette.muted)
        palette.small.write(painter, right, 13.5, card.corner, palette.muted, 1)
        beneath = (NODE_HEIGHT + QUESTION_HEIGHT) / 2
        palette.question.write(painter, 0, beneath, card.question, palette.text, 0.5)
        if card.pill:
            box = centred(0, beneath + 1.5, palette.brief.width(card.pill) + 14, TAG_HEIGHT)
            rounded(painter, box, palette.colours.tint(card.pill_colour, 0.18), TAG_HEIGHT / 2)
            palette.brief.write(painter, 0, beneath + 1.5, card.pill, QColor(card.pill_colour), 0.5)
        if card.is_locked:
            self._paint_lock(painter, width / 2 + 1, -NODE_HEIGHT / 2 - 2)

    def _paint_lock(self, painter: QPainter, x: float, y: float) -> None:
        palette = self._palette
        _paint_box(painter, centred(x, y, 17, 17), 8.5, palette.surface, QPen(palette.edge))
        _paint_box(painter, centred(x, y - 1, 4.4, 7), 2.2, palette.surface, QPen(palette.muted, 1.2))
        _paint_box(painter, centred(x, y + 1.5, 7, 4.5), 1, palette.muted, QPen(palette.muted))

    def _paint_brief(self, painter: QPainter, card: _Card, box: QRectF) -> None:
        brief, height, middle = self._palette.brief, box.height(), box.center()
        _paint_box(painter, box, 4, card.fill, card.outline)
        paint_bar(painter, box.adjusted(4, height - 5, -4, -2), card.segments)
        is_short = brief.width(card.title) <= box.width() - 4
        title = brief.fitted(card.title if is_short or card.question else card.figure, box.width() - 4)
        brief.write(painter, middle.x(), middle.y() - 2, title, self._palette.text, 0.5)

    def _paint_label(
        self, painter: QPainter, place: int, x: float, y: float, across: float, zoom: float, face: Type
    ) -> None:
        if place == 0:
            return
        layout, palette = self._scene.layout, self._palette
        padding, height = 2 * LABEL_PADDING * zoom**2, max(LABEL_HEIGHT * zoom, 13)
        room = float(self._scene.label_room[place]) * across - padding
        text = self._edge_text(place, face, room // 1)
        width = face.width(text) + max(padding, 6)
        if layout.direction is Direction.DOWN:
            y -= (NODE_HEIGHT / 2 + LABEL_GAP) * zoom + height / 2
        else:
            x -= (float(layout.node_width[place]) / 2 + LABEL_GAP) * across + width / 2
        _paint_box(painter, centred(x, y, width, height), height / 2, palette.surface, QPen(palette.border))
        face.write(painter, x, y, text, palette.text, 0.5)

    def _list_edge(self, place: int) -> tuple[list[str], str, str]:
        """An edge's labels, longest first. Then its first category, and a mark for any others."""
        condition = self._scene.diagram.labels.condition(int(self._scene.nodes[place]))
        texts = list(dict.fromkeys(map(condition.label, _CATEGORIES_TRIED)))
        others = len(condition.codes) - 1 + condition.shows_missing if condition.codes else 0
        if not others:
            texts += filter(None, [condition.brief()])
            return texts, texts[-1], ""
        if bound := condition.bound():
            missing = " or missing" * condition.shows_missing
            return [*texts, bound + missing], bound, " +1" * condition.shows_missing
        return texts, value_text(condition.attribute, min(condition.codes)), f" +{others:,}"

    def _fit_edge(self, place: int, face: Type, room: float) -> str:
        """A list that is cut short still shows that it has more, or it would read as another condition."""
        texts, first, others = self._edge_texts(place)
        whole = next((text for text in texts if face.width(text) <= room), "")
        return face.fitted(whole, room) or face.fitted(first, room - face.width(others)) + others

    def _describe(self, place: int) -> _Card:
        scene, palette, diagram = self._scene, self._palette, self._scene.diagram
        node, is_ghost = int(scene.nodes[place]), bool(scene.is_ghost[place])
        shade = palette.shade[node] if palette.scale or diagram.predicts[node] else NO_COLOUR
        outline = QPen(palette.outlines[shade])
        if is_ghost:
            outline = QPen(palette.muted, 1, Qt.PenStyle.DashLine)
        inside, is_leaf = scene.sizes[place, 0] - 2 * NODE_PADDING, diagram.predicts[node]
        number = "" if is_ghost else str(diagram.real[node])
        pill = diagram.labels_of_real.pill(diagram.real[node]) if is_leaf and not is_ghost else ""
        room = scene.layout.question_width[place] + _SPACE
        return _Card(
            diagram.title(node),
            *self._headline(node, inside - palette.tiny.width(number) - 1),
            number,
            *self._footer(node, inside),
            ""
            if is_leaf
            else _fitted(palette.question, diagram.labels.title(node), self._short_questions, room),
            palette.brief.fitted(pill, inside),
            palette.colours.of_action(pill),
            diagram.presenter.bar(node, palette.colours),
            palette.fills[shade],
            outline,
            is_ghost,
            is_locked=not is_ghost and bool(diagram.tree.nodes.locked[diagram.real[node]]),
        )

    def _headline(self, node: int, room: float) -> tuple[str, str]:
        large, small = self._palette.headline, self._palette.small
        summary = self._scene.diagram.drawn.summary
        figure, unit = summary.headline(node)
        unit = unit if summary.needs_unit or not self._is_narrowed else ""
        figure = _fitted(
            large, figure, self._short_classes, room - (small.width(unit) + _SPACE) * summary.needs_unit
        )
        spare = room - large.width(figure) - _SPACE
        return figure, small.fitted(unit, spare) if spare >= min(small.width(unit), _SHORTEST_UNIT) else ""

    def _footer(self, node: int, room: float) -> tuple[str, str]:
        """The rows, and the figure that the colour stands for if the headline is not that. The fullest that fit."""
        diagram, scale, small = self._scene.diagram, self._palette.scale, self._palette.small
        count, corners = rounded_count(diagram.drawn.counts[node]), [diagram.drawn.summary.corner(node)]
        if scale and scale.unit:
            has_figure = self._palette.shade[node] != NO_COLOUR
            figure = scale.text(scale.values[diagram.real[node]]) if has_figure else ""
            corners = [figure and f"{figure} {scale.unit}", figure]
        pairs = [
            (rows, corner)
            for corner in corners
            for rows in (diagram.drawn.target.size_text(count), count_text(count))
        ]
        fitting = (pair for pair in pairs if sum(map(small.width, pair)) + _SPACE <= room)
        return next(fitting, ("", small.fitted(corners[-1], room)))


def _shortened(names: list[str], letters: int) -> dict[str, str]:
    return dict(zip(names, told_apart(names, letters), strict=True))


def _fitted(face: Type, text: str, shortened: dict[str, str], room: float) -> str:
    return face.fitted(text if face.width(text) <= room else shortened.get(text, text), room)


def centred(x: float, y: float, width: float, height: float) -> QRectF:
    return QRectF(x - width / 2, y - height / 2, width, height)


def _paint_box(painter: QPainter, box: QRectF, radius: float, fill: QColor, outline: QPen) -> None:
    painter.setPen(outline)
    painter.setBrush(fill)
    painter.drawRoundedRect(box, radius, radius)


def name_widths(scene: Scene, cards: Cards, camera: Camera, places: Places) -> dict[int, float]:
    """From far off, the fullest places keep their names where no two tags overlap. Gives each tag's width."""
    space = scene.space[places] * camera.scale
    # A tag may reach halfway over the next level, but never over a neighbour on its own.
    space[:, scene.along] *= 2
    has_room = (space[:, 0] >= _LEAST_ROOM[0]) & (space[:, 1] >= _LEAST_ROOM[1])
    places, rooms = places[has_room], np.minimum(space[has_room, 0] - 2, _WIDEST_NAME)
    fullest = np.argsort(-scene.shares[places], kind="stable")[:_MOST_NAMED]
    places, rooms = places[fullest], rooms[fullest]

    widths = np.array([cards.name_width(*each) for each in zip(places.tolist(), rooms.tolist(), strict=True)])
    x, y = camera.to_view(scene.centres[places]).T
    clashes = np.abs(x[:, None] - x) < (widths[:, None] + widths) / 2 + 1
    clashes &= np.abs(y[:, None] - y) < TAG_HEIGHT + 1
    kept: list[int] = []
    for position in range(len(places)):
        if not clashes[position, kept].any():
            kept.append(position)
    return dict(zip(places[kept].tolist(), widths[kept].tolist(), strict=True))
