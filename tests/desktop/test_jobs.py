import gc
import threading
import weakref

import pytest
from PySide6.QtCore import QObject

from desktop.jobs import _Collector, put_ui_thread_first
from dtengine.errors import DataError


@pytest.fixture
def jobs(document):
    return document.jobs


def until_cancelled(progress):
    while True:
        progress.report(0.5, "Half way")
        threading.Event().wait(0.002)


def raising(error):
    def work(progress):
        raise error

    return work


def test_work_runs_on_a_worker_and_its_result_arrives_on_the_ui_thread(jobs, settle):
    seen = []
    jobs.run(
        "a", lambda _: threading.current_thread(), lambda it: seen.extend([it, threading.current_thread()])
    )
    assert not seen
    settle()
    assert seen[0] is not threading.main_thread()
    assert seen[1] is threading.main_thread()


@pytest.mark.parametrize("was_running", [True, False])
def test_workers_keep_still_while_a_result_is_shown(jobs, settle, monkeypatch, was_running):
    monkeypatch.setattr("desktop.jobs._LONGEST_HOLD_SECONDS", 60)
    showing, went_on, seen = threading.Event(), threading.Event(), []

    def other(progress):
        if was_running:
            showing.wait()
            progress.check()
        went_on.set()

    def show(_):
        if not was_running:
            jobs.run("other", other, id)
        showing.set()
        seen.append(went_on.wait(0.05))

    if was_running:
        jobs.run("other", other, id)
    jobs.run("shown", id, show)
    settle()
    assert seen == [False]
    assert went_on.is_set()


def test_a_result_that_opens_a_dialog_does_not_hold_the_workers_for_good(jobs, settle):
    went_on, seen = threading.Event(), []

    def show(_):
        jobs.run("other", lambda _: went_on.set(), id)
        seen.append(went_on.wait(20))

    jobs.run("shown", id, show)
    settle()
    assert seen == [True]


def test_a_newer_job_replaces_an_older_one_even_if_that_ignores_cancel(jobs, settle):
    release, heard = threading.Event(), []
    jobs.run("a", lambda _: release.wait() and "old", heard.append, on_stop=heard.append)
    jobs.run("a", lambda _: "new", heard.append)
    release.set()
    settle()
    assert heard == ["new"]


def test_cancel_stops_only_the_jobs_that_the_user_sees(jobs, settle, qtbot):
    release, heard = threading.Event(), []
    jobs.run("seen", until_cancelled, heard.append, "Working", heard.append)
    jobs.run("quiet", lambda _: release.wait() and "quiet", heard.append)
    qtbot.waitUntil(lambda: [(each.message, each.done) for each in jobs.activities] == [("Half way", 0.5)])
    jobs.cancel()
    release.set()
    settle()
    assert heard == ["", "quiet"]


@pytest.mark.parametrize(
    ("error", "words"), [(DataError("Bad file."), "Bad file."), (MemoryError(), "memory")]
)
def test_what_a_user_can_cause_becomes_a_message(jobs, qtbot, error, words):
    with qtbot.waitSignal(jobs.failed) as failure:
        jobs.run("a", raising(error), pytest.fail)
    assert words in failure.args[0]


def test_a_bug_is_raised_on_the_ui_thread_and_later_jobs_still_run(jobs, settle, qtbot):
    heard = []
    with qtbot.captureExceptions() as caught:
        jobs.run("a", raising(KeyError("bug")), heard.append, on_stop=heard.append)
        settle()
    jobs.run("a", lambda _: "fine", heard.append)
    settle()
    assert [kind for kind, _, _ in caught] == [KeyError]
    assert heard == ["", "fine"]


def test_closing_joins_the_workers(jobs):
    before = threading.active_count()
    jobs.run("a", until_cancelled, pytest.fail)
    jobs.close()
    jobs.run("b", until_cancelled, pytest.fail)
    assert threading.active_count() == before


def test_cycles_are_still_collected_with_the_automatic_collector_off(qtbot):
    class Cycle:
        def __init__(self):
            self.me = self

    owner = QObject()
    put_ui_thread_first(owner)
    cycles = [weakref.ref(Cycle()) for _ in range(5000)]
    assert not gc.isenabled()
    qtbot.waitUntil(lambda: cycles[-1]() is None)


@pytest.mark.parametrize(("cpu_seconds", "oldest"), [(0.4, 1), (0.001, 2)])
def test_a_full_collection_waits_until_the_program_is_at_rest(monkeypatch, cpu_seconds, oldest):
    collected = []
    with monkeypatch.context() as patch:
        patch.setattr("time.process_time", lambda: cpu_seconds)
        patch.setattr(gc, "get_count", lambda: (10**6,) * 3)
        patch.setattr(gc, "collect", collected.append)
        _Collector().collect()
    assert collected == [oldest]
