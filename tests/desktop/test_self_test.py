import pytest
from numba import njit
from PySide6.QtCore import Qt, QTimer

from desktop.dialogs.about import AboutDialog, NoticesDialog
from desktop.notices import notices, packages
from desktop.self_test import bundle, files
from desktop.self_test.failure import CheckFailed
from desktop.self_test.runner import run
from dtengine.data.read.options import FORMATS


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_has_a_file_that_reads_back(name, tmp_path):
    assert run([(name, lambda: files.read_back(name, tmp_path))]) == 0


def test_errors_fail_their_own_check_even_from_a_slot(qapp, capsys):
    def in_a_slot():
        QTimer.singleShot(0, lambda: 1 / 0)
        qapp.processEvents()

    assert run([("direct", lambda: __import__("lost_module")), ("slot", in_a_slot), ("sound", int)]) == 1
    said = capsys.readouterr().out
    for part in ("FAILED  direct", "lost_module", "FAILED  slot", "ok      sound", "1 passed, 2 failed"):
        assert part in said


def test_compiling_is_noticed():
    def doubled(number):
        return 2 * number

    with bundle.watching_compiler() as compiled:
        bundle.require_no_compiling(compiled)
        njit(doubled)(1)
    with pytest.raises(CheckFailed, match="doubled"):
        bundle.require_no_compiling(compiled)


def test_notices_cover_what_is_needed_to_run_and_no_more():
    names = {package.name.lower() for package in packages()}
    assert {"numpy", "llvmlite", "shiboken6"} <= names
    assert "pytest" not in names
    assert all(notice.read().removeprefix("Licence:").strip() for notice in notices())


def test_about_leads_to_the_text_of_the_lgpl(qtbot, window):
    window.menus.actions["About Branchwork"].trigger()
    qtbot.mouseClick(window.findChild(AboutDialog).notices, Qt.MouseButton.LeftButton)
    dialog = window.findChild(NoticesDialog)
    assert "Qt" in dialog.text.toPlainText()
    qtbot.keyClicks(dialog.parts, "GNU LGPL 3")
    assert "Version 3, 29 June 2007" in dialog.text.toPlainText()
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in dialog.text.toPlainText()
