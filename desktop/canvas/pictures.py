"""The tree as a picture, painted as on screen. No widget is involved, so a job can do it."""

import math
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QColor, QImage, QPainter

from desktop.canvas.camera import MARGIN, Camera
from desktop.canvas.colouring import Scale
from desktop.canvas.legend import legend_height, paint_legend
from desktop.canvas.painter import TreePainter
from desktop.canvas.scene import Scene
from desktop.theme.colours import LIGHT, Colours
from desktop.widgets.images import Paint, image_of, pdf_of, png_of, svg_of
from dtengine.errors import DataError
from dtengine.files import replacing
from dtengine.kernels.compiled import Floats

_LEAST_WIDTH = 420.0
_MOST_IN_FULL = 5000
"""Past this many nodes a picture is an overview, as on screen from far away."""
_OVERVIEW = np.array((2400.0, 1400.0))
_LONGEST_IMAGE, _MOST_PIXELS = 16_000.0, 40e6


@dataclass(frozen=True, eq=False)
class Picture:
    scene: Scene
    scale: Scale | None = None
    colours: Colours = LIGHT

    def save(self, path: str | os.PathLike[str]) -> None:
        writers = {".png": self.png, ".svg": self.svg, ".pdf": self.pdf}
        if (write := writers.get(Path(path).suffix.lower())) is None:
            raise DataError(f"“{Path(path).name}” is not a picture's name. End it in .png, .svg or .pdf.")
        with replacing(path) as file:
            file.write(write())

    def image(self) -> QImage:
        """At twice the size on screen, where that fits."""
        camera = self._camera()
        if self._sharpness(camera) < 1:
            camera = self._camera(self._sharpness(camera))
        return image_of(*self._painting(camera), self._sharpness(camera))

    def png(self) -> bytes:
        return png_of(self.image())

    def svg(self) -> bytes:
        return svg_of(*self._painting(self._camera()), "Decision tree")

    def pdf(self) -> bytes:
        return pdf_of(*self._painting(self._camera()))

    def _camera(self, zoom: float = 1.0) -> Camera:
        extent = self.scene.layout.extent
        view = np.maximum(extent * zoom + 2 * MARGIN, (_LEAST_WIDTH, 0))
        if len(self.scene.nodes) > _MOST_IN_FULL:
            view = _OVERVIEW
        elif zoom < 1:
            view = np.maximum(view, np.minimum(extent + 2 * MARGIN, _OVERVIEW))
        return Camera.fitting(extent, view)

    def _painting(self, camera: Camera) -> tuple[Paint, QSizeF]:
        width, height = self._page(camera)

        def paint(painter: QPainter) -> None:
            painter.fillRect(QRectF(0, 0, width + 2, height + 2), QColor(self.colours.surface))
            key = QRectF(MARGIN, MARGIN, width - 2 * MARGIN, height - camera.view[1] - MARGIN)
            paint_legend(painter, key, self.scene.diagram.tree, self.scale, self.colours)
            painter.translate(0, key.bottom())
            hurried = len(self.scene.nodes) > _MOST_IN_FULL
            TreePainter(self.scene, self.scale, self.colours, hurried).paint(painter, camera)

        return paint, QSizeF(width, height)

    def _page(self, camera: Camera) -> Floats:
        key = legend_height(self.scene.diagram.tree, self.scale, camera.view[0] - 2 * MARGIN)
        return camera.view + np.array((0, key + MARGIN))

    def _sharpness(self, camera: Camera) -> float:
        """Pixels of an image for each pixel of the view."""
        page = self._page(camera)
        return min(2.0, _LONGEST_IMAGE / page.max(), math.sqrt(_MOST_PIXELS / page.prod()))
