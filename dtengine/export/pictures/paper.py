"""A page to paint on, in points from its top left corner. matplotlib turns it into PDF or PNG."""

import io
import re
from collections.abc import Sequence
from typing import Any
from xml.etree import ElementTree

from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.patches import BoxStyle, FancyBboxPatch, PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from dtengine.export.pictures.lettering import NO_LETTER, printable, typeface
from dtengine.progress import Progress

_POINTS_PER_INCH = 72
_ALIGNMENTS = {"start": "left", "middle": "center", "end": "right"}


class Paper:
    def __init__(self, width: float, height: float) -> None:
        self.width, self.height = width, height
        self.figure = Figure((width / _POINTS_PER_INCH, height / _POINTS_PER_INCH))
        self.figure.set_layout_engine("none")
        self._place = Affine2D().scale(1 / width, -1 / height).translate(0, 1) + self.figure.transFigure

    @property
    def lacks_letters(self) -> bool:
        return any(NO_LETTER in each.get_text() for each in self.figure.texts)

    def box(
        self, x: float, y: float, width: float, height: float, fill: str, radius: float = 0, **look: Any
    ) -> None:
        corners = BoxStyle("round", pad=0, rounding_size=min(radius, width / 2, height / 2))
        look.setdefault("ec", "none")
        self._add(FancyBboxPatch((x, y), width, height, corners, fc=fill, **look))

    def text(
        self,
        text: str,
        x: float,
        baseline: float,
        size: float,
        colour: str,
        is_strong: bool = False,
        anchor: str = "start",
    ) -> None:
        line = printable(text)
        look: dict[str, Any] = {
            "color": colour,
            "ha": _ALIGNMENTS[anchor],
            "parse_math": False,
            "usetex": False,
        }
        font = typeface(line, size, is_strong)
        self.figure.text(x, baseline, line, transform=self._place, fontproperties=font, **look)

    def drawing(self, svg: str, x: float, y: float, scale: float) -> None:
        """Paints the boxes, curves and words that `tree_svg` writes."""
        root = ElementTree.fromstring(svg)
        left, top = map(float, root.attrib["viewBox"].split()[:2])
        placed = Affine2D().translate(-left, -top).scale(scale).translate(x, y)
        for each in root.iter():
            tag, look = each.tag.rpartition("}")[2], root.attrib | each.attrib
            at_x, at_y = placed.transform([float(look.get(name, 0)) for name in "xy"])
            line = {"ec": look.get("stroke", "none"), "lw": float(look.get("stroke-width", 1)) * scale}
            if tag == "rect":
                width, height, radius = (
                    float(look.get(name, 0)) * scale for name in ("width", "height", "rx")
                )
                opacity = float(look.get("opacity", 1))
                self.box(at_x, at_y, width, height, look["fill"], radius, alpha=opacity, **line)
            elif tag == "path":
                self._add(PathPatch(placed.transform_path(_path(look["d"])), fill=False, **line))
            elif tag == "text":
                size, is_strong = float(look["font-size"]) * scale, "font-weight" in look
                self.text(each.text or "", at_x, at_y, size, look["fill"], is_strong, look["text-anchor"])

    def png(self, sharpness: float) -> bytes:
        file = io.BytesIO()
        self.figure.savefig(file, format="png", dpi=_POINTS_PER_INCH * sharpness, facecolor="white")
        return file.getvalue()

    def _add(self, patch: Any) -> None:
        patch.set_transform(self._place)
        self.figure.add_artist(patch)


def pdf_of(pages: Sequence[Paper], title: str, progress: Progress) -> bytes:
    file = io.BytesIO()
    with PdfPages(file, metadata={"Title": title, "Creator": "Branchwork"}) as document:
        for done, page in enumerate(pages):
            progress.report(done / len(pages))
            # A notebook's settings may ask for every figure to be cropped.
            document.savefig(page.figure, facecolor="white", bbox_inches=page.figure.bbox_inches)
    return file.getvalue()


def drawing_size(svg: str) -> tuple[float, float]:
    root = ElementTree.fromstring(svg)
    return float(root.attrib["width"]), float(root.attrib["height"])


def _path(outline: str) -> Path:
    codes = {"M": Path.MOVETO, "C": Path.CURVE4, "V": Path.LINETO}
    points: list[tuple[float, float]] = []
    steps = []
    for command, figures in re.findall(r"([A-Z])([^A-Z]*)", outline):
        numbers = [points[-1][0]] if command == "V" else []
        numbers += map(float, figures.split())
        points += zip(numbers[::2], numbers[1::2], strict=True)
        steps += [codes[command]] * (len(numbers) // 2)
    return Path(points, steps)
