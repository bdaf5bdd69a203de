"""Several trees in one project."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog

from desktop.dialogs.side_by_side import SideBySide
from desktop.document.edits import set_setting
from tests.desktop.menus import pick

LEFT = Qt.MouseButton.LeftButton


def test_a_second_tree_is_started_named_switched_and_seen_beside_the_first(
    window, document, opened, settle, qtbot
):
    first, trees = opened("penguins"), window.header.trees
    assert not window.menus.actions["Side by side"].isEnabled()
    qtbot.keyClick(window, Qt.Key.Key_T, Qt.KeyboardModifier.ControlModifier)
    document.edit("Depth", set_setting("max_depth", 1))
    settle()
    pick(trees.trees, "&Rename this tree…")
    qtbot.keyClicks((asking := window.findChild(QInputDialog)).focusWidget(), "R&D <b>")
    qtbot.keyClick(asking, Qt.Key.Key_Return)
    settle()
    second = document.state
    assert (trees.text(), second.tree().depth) == ("R&&D <b> ▾", 1)

    pick(trees.trees, f"Tree 1\t{first.tree().n_leaves} leaves")
    settle()
    assert (document.state.model, document.state.validation) == (first.model, first.validation)

    pick(trees.trees, "&Side by side…")
    settle()
    dialog = window.findChild(SideBySide)
    assert [side.viewer.tree for side in dialog.sides] == [second.tree(), first.tree()]
    ringed = [sum(len(places) for places, _ in side.canvas.emphasis.rings) for side in dialog.sides]
    assert ringed[1] > 0 and "differ in" in dialog.sentence.text()
    line = dialog.listing.visualRect(dialog.listing.model().index(0, 0))
    qtbot.mouseClick(dialog.listing.viewport(), LEFT, pos=line.center())
    place = dialog.found.places[0]
    assert [side.viewer.selected for side in dialog.sides] == [place.earlier_node, place.node]
    qtbot.mouseClick(dialog.accuracy, LEFT)
    settle()
    compared = window.workspace.pages["Evaluate"].kept.comparison
    assert compared.isVisible() and compared.listing.lines[1][0] == "R&D <b>"

    pick(trees.trees, "&Delete this tree")
    settle()
    assert (document.state.names, document.state.model) == (["R&D <b>"], second.model)
    document.undo()
    assert trees.text() == "Tree 1 ▾"
