from PySide6.QtCore import Qt

from dtengine.data.kinds import Role
from tests.panels import customers

LEFT = Qt.MouseButton.LeftButton


def test_found_groups_are_told_and_can_be_changed(qtbot, window, document, opened, settle, tmp_path):
    customers(40, 5).to_csv(tmp_path / "months.csv", index=False)
    state, banner = opened(tmp_path / "months.csv"), window.workspace.groups
    assert banner.isVisible() and "“customer_id” form 40 groups" in banner.label.text()
    assert state.validation.accuracy < 0.75

    qtbot.mouseClick(banner.change, LEFT)
    settle()
    page = window.workspace.pages["Data"]
    assert (page.panel.title.text(), page.panel.role.value) == ("customer_id", Role.GROUP)

    def choose(role):
        qtbot.mouseClick(page.panel.role.buttons[role], LEFT)
        settle()
        assert page.panel.role.value == role
        return "customer_id" in [each.name for each in document.state.model.tree.inputs]

    assert not choose(Role.IGNORED) and "form 40 groups" in banner.label.text()
    assert choose(Role.INPUT) and "is set to be an input" in banner.label.text()
    assert not choose(Role.GROUP) and document.state.settings.group == "customer_id"
    assert not banner.isVisible()


def test_groups_can_be_turned_off(qtbot, window, document, opened, settle, tmp_path):
    customers(40, 5).to_csv(tmp_path / "months.csv", index=False)
    opened(tmp_path / "months.csv")
    qtbot.mouseClick(window.workspace.groups.turn_off, LEFT)
    settle()
    assert document.state.settings.group == "" and document.state.validation.groups is None
    assert not window.workspace.groups.isVisible()
