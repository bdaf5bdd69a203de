"""Timing the window: how soon the work is on screen, and how long the UI thread goes without a turn."""

import time
from itertools import pairwise

from PySide6.QtCore import QEventLoop, QTimer

_QUIET_SECONDS = 0.06
"""A page may wait a moment before it starts a job."""


class Stall(float):
    """Seconds without a turn."""

    busy: float
    """The most CPU time that the UI thread took between two turns, which other programs do not lengthen."""


def timed(action, *conditions, quiet=0.0):
    """Seconds from an action until each condition holds, and then the longest stall.

    The last must go on holding for `quiet` seconds, which are not counted.
    """
    loop, timer, met, ticks = QEventLoop(), QTimer(interval=1), [], [time.perf_counter()]
    used = [time.thread_time()]

    def tick():
        ticks.append(time.perf_counter())
        used.append(time.thread_time())
        if len(met) == len(conditions) and not conditions[-1]():
            met.pop()
        while len(met) < len(conditions) and conditions[len(met)]():
            met.append(ticks[-1])
        if len(met) == len(conditions) and ticks[-1] - met[-1] >= quiet:
            loop.quit()

    timer.timeout.connect(tick)
    action()
    timer.start()
    loop.exec()
    timer.stop()
    stall = Stall(_longest_step(ticks))
    stall.busy = _longest_step(used)
    return [*(moment - ticks[0] for moment in met), stall]


def _longest_step(moments):
    return max(after - before for before, after in pairwise(moments))


def until_idle(document, action):
    return timed(action, lambda: document.jobs.idle, quiet=_QUIET_SECONDS)
