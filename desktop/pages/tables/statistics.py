"""The strip of statistics under a table."""

import math

from PySide6.QtWidgets import QFrame

from desktop.widgets.figures import gain_text, p_text
from desktop.widgets.layout import column, panel, row
from desktop.widgets.text import ElidedLabel, Label, plain_tip
from dtengine.data.text import count_text
from dtengine.stats.crosstab import Crosstab

_TIPS = {
    "Chi-square": "Pearson's: how far the counts are from those expected, with its degrees of freedom.",
    "p": "How often chance alone would give counts this far from those expected.",
    "Cramér's V": "How strongly rows and columns go together, from 0 (not at all) to 1 (fully).",
    "Mutual information": "What knowing the row tells about the column.",
}
_TESTS = {1: " Tested against equal shares.", 2: "", 3: " Tested within each layer."}
_TOO_SMALL = "* Expected counts are too small to trust p."
_FOLDED_TIP = "To show more values, use the button beside the attribute, above."
_TOO_SMALL_TIP = "An expected count is under 1, or over a fifth are under 5. Use fewer bands or values."


class Statistics(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self.figures = {name: Label(look="heading") for name in _TIPS}
        self.extent, self.caveat = ElidedLabel(look="small"), ElidedLabel(look="small")
        self._tiles = {
            name: panel(column(Label(name, "small"), figure, spacing=1))
            for name, figure in self.figures.items()
        }
        for name, tile in self._tiles.items():
            tile.setToolTip(plain_tip(_TIPS[name]))
        notes = column(self.extent, self.caveat, spacing=1)
        self.setLayout(row(*self._tiles.values(), notes, margins=(16, 8, 16, 8), spacing=26, grow=notes))

    def show_table(self, table: Crosstab) -> None:
        test = table.association
        texts = (
            f"{test.chi_square:,.{2 if test.chi_square < 1000 else 0}f} ({test.degrees_of_freedom:,} df)",
            p_text(test.p) + " *" * test.too_small,
            "" if math.isnan(test.cramers_v) else f"{test.cramers_v:.3f}",
            "" if math.isnan(test.mutual_information) else f"{gain_text(test.mutual_information)} bits",
        )
        for name, text in zip(_TIPS, texts, strict=True):
            self.figures[name].setText(text)
            self._tiles[name].setVisible(bool(text))
        weighted = f", weighted by {table.weighted_by}" if table.weighted_by else ""
        self.extent.setText(f"{count_text(table.total, 'row')}{weighted}.{_TESTS[len(table.axes)]}")
        folded = [f"Other holds {axis.folded:,} values of {axis.name}." for axis in table.axes if axis.folded]
        self.caveat.setText(" ".join([_TOO_SMALL] * test.too_small + folded))
        self.caveat.setToolTip(plain_tip(_TOO_SMALL_TIP if test.too_small else _FOLDED_TIP))
        self.caveat.setVisible(bool(self.caveat.text()))
