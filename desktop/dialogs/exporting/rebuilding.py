"""The command, or the Python lines, that grow the present tree again."""

from functools import partial

from PySide6.QtWidgets import QWidget

from desktop.dialogs.exporting.frame import CodeDialog
from desktop.document.document import Document
from desktop.document.state import State
from desktop.widgets.buttons import Segments
from desktop.widgets.layout import STRETCH, row
from desktop.widgets.messages import EmptyState
from dtengine.export.code.rebuild import command_line, gives, python_lines, spec_for

_WAYS = (
    ("command", "Command line", "A dtengine command, for a terminal or a scheduled job"),
    ("python", "Python", "Lines for a script or a notebook"),
)
_WAY_OUT = "To keep this very tree, use Export ▸ Saved tree."
_DIFFERS = (
    "These lines give another tree than the present one. Either the file has changed, or the present tree "
    f"did not come from the settings alone, as when it is the best of several samples. {_WAY_OUT}"
)


class RebuildDialog(CodeDialog):
    def __init__(self, document: Document, parent: QWidget, state: State) -> None:
        super().__init__("Lines that rebuild the tree", document, parent, state)
        assert state.model
        self.way, self.obstacle = Segments(_WAYS), _obstacle(state)
        stand_in = self.obstacle and EmptyState(
            "tree-structure", "No lines can rebuild this tree", self.obstacle
        )
        self.lay_out(row(self.way, STRETCH), stand_in or self.body, self.copy)
        if self.obstacle:
            self.way.setEnabled(False)
            self.copy.setEnabled(False)
            return
        self._asked = state.dataset, spec_for(state.spec, state.model.tree)
        self.way.chosen.connect(self._show)
        self._show()
        self.remark.setText("Checking that the file still gives this tree…")
        check = partial(gives, *self._asked, state.model.tree)
        self.jobs.run(self, check, self._conclude, "Rebuilding the tree", self._refuse)

    def _show(self) -> None:
        self.show_code((command_line if self.way.value == "command" else python_lines)(*self._asked))

    def _conclude(self, is_same: bool) -> None:
        self.remark.setText("Checked: the file and these choices give this very tree." * is_same)
        self.problem.say("" if is_same else _DIFFERS)

    def _refuse(self, message: str) -> None:
        self.remark.setText("Not checked.")
        self.problem.say(message)


def _obstacle(state: State) -> str:
    if not len(state.table):
        return "A saved tree holds neither its rows nor its settings. Open the table that it was grown from."
    if state.model and state.model.is_edited:
        return f"It was shaped by hand, and no command repeats those edits. {_WAY_OUT}"
    if state.dataset.source.path is None or state.dataset.reshaping:
        return (
            "Its rows were pasted, added to or kept in a project, which does not record where its table was. "
            f"For these lines, open the table's own file. {_WAY_OUT}"
        )
    return ""
