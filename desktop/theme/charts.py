"""The one style of every matplotlib chart. Import it on a worker: matplotlib is slow to load."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any

import matplotlib
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.text import Text

from desktop.theme.colours import Colours
from desktop.theme.fonts import FAMILY, NORMAL, SMALL
from dtengine.export.pictures.fonts import families_for

# At 72 dots to the inch, matplotlib's points are Qt's pixels.
_DPI = 72
# matplotlib's settings and fonts are global.
_ONE_AT_A_TIME = Lock()


class _LetteredFigure(Figure):
    """Shows users' text as it is, taking from the system's typefaces the letters that ours lacks."""

    def draw(self, renderer: RendererBase) -> None:
        for axes in self.axes:
            for axis in (axes.xaxis, axes.yaxis) if axes.axison else ():
                axis.get_ticklabels()  # They are blank until asked for.
        texts = self.findobj(Text)
        for each in texts:
            # To wrap a text, matplotlib reads "$…$" as a formula even where `parse_math` is off.
            if each.get_wrap() and not each.get_parse_math():
                each.set(text=each.get_text().replace("$", r"\$"), parse_math=True)
        if len(families := families_for("".join(each.get_text() for each in texts))) > 1:
            for each in texts:
                each.set_fontfamily(families)
        super().draw(renderer)


@contextmanager
def styled_figure(colours: Colours, width: int, height: int, scale: float = 1) -> Iterator[Figure]:
    """An empty figure of this size in pixels. Fill it and draw or save it inside the block."""
    with _ONE_AT_A_TIME, matplotlib.rc_context(_style(colours)):
        figure = _LetteredFigure((width / _DPI, height / _DPI), _DPI * scale, layout="constrained")
        FigureCanvasAgg(figure)
        yield figure


def _style(colours: Colours) -> dict[Any, Any]:
    return {
        "text.parse_math": False,
        "text.usetex": False,
        "text.hinting": "none",
        "text.color": colours.text,
        "font.family": FAMILY,
        "font.size": SMALL,
        "figure.facecolor": colours.surface,
        "figure.constrained_layout.h_pad": 6 / _DPI,
        "figure.constrained_layout.w_pad": 6 / _DPI,
        "axes.facecolor": colours.surface,
        "axes.edgecolor": colours.edge,
        "axes.labelcolor": colours.muted,
        "axes.titlesize": NORMAL,
        "axes.titleweight": 600,
        "axes.titlelocation": "left",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "axes.formatter.useoffset": False,
        "axes.prop_cycle": cycler(color=[colours.accent, colours.muted, *colours.classes]),
        "grid.color": colours.border,
        "xtick.color": colours.edge,
        "ytick.color": colours.edge,
        "xtick.labelcolor": colours.muted,
        "ytick.labelcolor": colours.muted,
        "lines.linewidth": 2,
        "legend.frameon": False,
    }
