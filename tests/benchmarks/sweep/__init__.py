"""Every feature through Python, the command line and the window, at three sizes."""

import sys
from importlib import import_module


def measure(way, folder, parts):
    """By feature: its seconds, the window's longest stall, and the most CPU time that one event took."""
    figures = {}

    def report(name, seconds, stall=0.0):
        figures[name] = tuple(
            map(max, figures.get(name, (0, 0, 0)), (seconds, stall, getattr(stall, "busy", 0)))
        )
        print(f"{folder.name} {way}: {name} {seconds:.2f} s, {stall * 1000:.0f} ms", file=sys.stderr)

    import_module(f"tests.benchmarks.sweep.{way}").measure(folder, report, parts)
    return figures
