"""Seconds from launch to the window, the tree and its accuracy: `python -m tests.benchmarks.window.launch FILE`."""

import json
import subprocess
import sys
import time
from itertools import pairwise
from statistics import median

RUNS = 3
WATCH = "--watch"


def watch_the_app():
    """Run the real program, print when each thing first happened, and quit."""
    from PySide6.QtCore import QTimer

    from desktop import app

    times, ticks = {}, []

    def look(window):
        ticks.append(time.time())
        page = window.workspace.pages.get("Tree")
        times.setdefault("window", ticks[-1])
        if page and page.isVisible() and page.viewer.scene:
            times.setdefault("tree", ticks[-1])
            if window.document.state.validated:
                stall = max(after - before for before, after in pairwise(ticks))
                print(json.dumps([times["window"], times["tree"], ticks[-1], stall]))
                window.close()
                return
        QTimer.singleShot(5, lambda: look(window))

    class WatchedWindow(app.Window):
        def show(self):
            super().show()
            QTimer.singleShot(0, lambda: look(self))

    app.Window = WatchedWindow
    app.main()


def launch(arguments):
    start = time.time()
    *moments, stall = json.loads(
        subprocess.check_output([sys.executable, "-m", __spec__.name, WATCH, *arguments])
    )
    return [*(moment - start for moment in moments), stall]


if __name__ == "__main__":
    if WATCH in sys.argv:
        sys.argv.remove(WATCH)
        watch_the_app()
    else:
        runs = [launch(sys.argv[1:]) for _ in range(RUNS)]
        print("| Window | Tree | Accuracy | Longest stall |\n| --- | --- | --- | --- |")
        print("|", " | ".join(f"{median(each):.2f} s" for each in zip(*runs, strict=True)), "|")
