"""The strip of statistics under a table."""

import math

from PySide6.QtWidgets import QCheckBox, QFrame

from desktop.widgets.crosstab.display import Display
from desktop.widgets.figures import gain_text, p_text
from desktop.widgets.inputs import Choice
from desktop.widgets.layout import STRETCH, Panel, column, panel, row
from desktop.widgets.text import ElidedLabel, Label, plain_tip
from dtengine.data.text import rounded_text, share_text
from dtengine.settings import WEIGHT_KIND_TITLES
from dtengine.stats.association import Association, MeanTest
from dtengine.stats.crosstab import Crosstab, Measure

_TIPS = {
    "Chi-square": "Pearson's: how far the counts are from those expected, with its degrees of freedom.",
    "F": "How much the means differ between cells, against how much rows differ within them.",
    "p": "How often chance alone would give differences this large.",
    "Cramér's V": "How strongly rows and columns go together, from 0 (not at all) to 1 (fully).",
    "Mutual information": "What knowing the row tells about the column.",
    "Variance explained": "The share of the variance that lies between the cells.",
}
_TOO_SMALL = "* Expected counts are too small to trust p."
_FOLDED_TIP = "To show more values, use the button beside the attribute, above."
_MISSING_TIP = (
    "Test Missing as a level of its own. Otherwise rows that lack a value are counted but not tested."
)
_WEIGHTS_TIP = "A survey's weights add no certainty, and counts of rows do. This is the tree's setting too."
_TOO_SMALL_TIP = "An expected count is under 1, or over a fifth are under 5. Use fewer bands or values."


class Statistics(Panel):
    def __init__(self) -> None:
        super().__init__("card")
        self.figures = {name: Label(look="heading") for name in _TIPS}
        self.extent, self.caveat = ElidedLabel(look="small"), ElidedLabel(look="small")
        self._tiles: dict[str, QFrame] = {}
        for name, figure in self.figures.items():
            self._tiles[name] = panel(column(Label(name, "small"), figure, spacing=1))
            self._tiles[name].setToolTip(plain_tip(_TIPS[name]))
        self.include_missing = QCheckBox("Include Missing")
        self.include_missing.setToolTip(plain_tip(_MISSING_TIP))
        self.weight_kind = Choice(_WEIGHTS_TIP, WEIGHT_KIND_TITLES, characters=11)
        figures = row(*self._tiles.values(), STRETCH, self.include_missing, self.weight_kind, spacing=22)
        self.setLayout(column(figures, self.extent, self.caveat, margins=(16, 8, 16, 8), spacing=2))

    def show_table(self, display: Display) -> None:
        table = display.table
        means = table.mean_test if display.measure is Measure.MEAN else None
        is_doubtful = means is None and table.association.too_small
        texts = _of_means(means) if means else _of_counts(table.association)
        for name, figure in self.figures.items():
            figure.setText(texts.get(name, ""))
            self._tiles[name].setVisible(bool(figure.text()))
        self.include_missing.setVisible(any(axis.has_missing for axis in table.axes))
        self.weight_kind.setVisible(bool(table.weighted_by))
        self.weight_kind.set_value(table.weight_kind)
        tested = f"{table.heading(Measure.MEAN)}, from cell to cell" if means else _counts_tested(table)
        self.extent.setText(f"Tested: {tested}, on {table.basis(of_means=bool(means))}.")
        folded = [f"Other holds {axis.folded:,} values of {axis.name}." for axis in table.axes if axis.folded]
        self.caveat.show_text(" ".join([_TOO_SMALL] * is_doubtful + folded))
        self.caveat.setToolTip(plain_tip(_TOO_SMALL_TIP if is_doubtful else _FOLDED_TIP))


def _of_counts(test: Association) -> dict[str, str]:
    bits = test.mutual_information
    return {
        "Chi-square": f"{test.chi_square:,.{2 if test.chi_square < 1000 else 0}f} ({test.degrees_of_freedom:,} df)",
        "p": p_text(test.p) + " *" * test.too_small,
        "Cramér's V": "" if math.isnan(test.cramers_v) else f"{test.cramers_v:.3f}",
        "Mutual information": "" if math.isnan(bits) else f"{gain_text(bits)} bits",
    }


def _of_means(test: MeanTest) -> dict[str, str]:
    return {"F": rounded_text(test.f), "p": p_text(test.p), "Variance explained": share_text(test.explained)}


def _counts_tested(table: Crosstab) -> str:
    rows, *others = (axis.name for axis in table.axes)
    return ", within ".join([f"{rows} against {others[0] if others else 'equal shares'}", *others[1:]])
