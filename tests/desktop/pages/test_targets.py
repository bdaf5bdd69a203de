import pytest
from PySide6.QtCore import Qt

from desktop.document.state import State
from dtengine.data.table import Table
from dtengine.settings import Settings
from tests.engine.learners.test_targets import amounts, policies, ratings


@pytest.mark.parametrize(
    ("frame", "before", "caption", "key", "fact"),
    [
        (policies(500), "means", "Count per years", "count", "Events"),
        (ratings(400), "classes", "Mean scores", "order", "Mean score"),
        (amounts(400), "means", "Medians", "medians", "Middle half"),
    ],
    ids=["count", "order", "medians"],
)
def test_the_header_chooses_the_kind_of_target(
    window, document, qtbot, settle, frame, before, caption, key, fact
):
    settings = Settings(method="cart", aim=before, min_leaf=20, folds=3, cv=2)
    document.open("Opening", lambda _: State(Table.from_frame(frame), "y", settings=settings))
    settle()
    document.show_page("Tree")
    settle()
    figures, aim = window.workspace.pages["Tree"].inspector.summary.figures, window.header.aim
    if before == "means":
        median = document.tree.target.text(frame.y.median())
        assert ("Median", median) in [each[:2] for each in figures.facts]
    qtbot.mouseClick(aim, Qt.MouseButton.LeftButton)
    aim.view().setCurrentIndex(aim.model().index(aim.findText(caption), 0))
    qtbot.keyClick(aim.view(), Qt.Key.Key_Return)
    settle()
    assert (document.tree.target.key, aim.currentText()) == (key, caption)
    assert fact in [each.name for each in figures.facts]
    for name in ("Attributes", "Tables", "Segments", "Costs", "Evaluate"):
        document.show_page(name)
        settle()
    assert (
        window.workspace.pages["Evaluate"].results.tiles[0].name.text()
        == document.state.validation.headline.name.upper()
    )
