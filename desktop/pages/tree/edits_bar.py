"""What hand edits mean for the accuracy, and any that could not be kept."""

import numpy as np
from PySide6.QtWidgets import QWidget

from desktop.document.state import State
from desktop.pages.tree.commands import FORGET_TIP, KEEP_ASIDE, KEEP_ASIDE_TIP
from desktop.pages.tree.edit_controller import SHARE_KEPT_ASIDE, EditController
from desktop.widgets.layout import column
from desktop.widgets.messages import Banner

_UNTIL_EDITED = "Another hand edit now would replace what is set aside."


class EditsBar(QWidget):
    def __init__(self, controller: EditController) -> None:
        super().__init__()
        self._controller = controller
        self.honesty, self.lost = Banner("note", closable=False), Banner("warning", closable=False)
        self.forget = self.honesty.add_link("Forget edits", FORGET_TIP, controller.forget_edits)
        self.keep_aside = self.honesty.add_link(KEEP_ASIDE, KEEP_ASIDE_TIP, controller.keep_rows_aside)
        self.setLayout(column(self.lost, self.honesty, spacing=0))
        controller.changed.connect(self._describe)

    def _describe(self) -> None:
        state = self._controller.document.built
        if state is None or state.model is None or not self._controller.document.has_rows:
            self.honesty.say("")
            self.lost.say("")
            return
        model, share = state.model, state.settings.test_share
        where = (
            "the rows kept aside, which no edit has seen"
            if model.holdout_fingerprint
            else "the training rows"
        )
        self.honesty.say(f"Shaped by hand. Accuracy is on {where}." if model.is_edited else "")
        self.keep_aside.setVisible(not model.holdout_fingerprint)
        caption = KEEP_ASIDE.replace(f"{SHARE_KEPT_ASIDE:.0%}", f"{share or SHARE_KEPT_ASIDE:.0%}")
        self.keep_aside.setProperty("text", caption)
        self.lost.say(" ".join((*model.tree.notes, _UNTIL_EDITED)) if has_lost_locks(state) else "")


def has_lost_locks(state: State) -> bool:
    """Whether some hand edits are set aside, since their columns cannot be used."""
    if state.spec.locks is None or state.model is None:
        return False
    made, kept = (np.count_nonzero(each.tree.nodes.locked) for each in (state.spec.locks, state.model))
    return bool(kept < made)
