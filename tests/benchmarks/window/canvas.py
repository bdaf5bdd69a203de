"""How soon a 100,000-node tree is on screen, and how long a frame takes at each zoom.

Run `python -m tests.benchmarks.window.canvas`, with QT_QPA_PLATFORM=offscreen where there is no display.
"""

import time
from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QApplication

from desktop.canvas.canvas import TreeCanvas
from desktop.canvas.viewer import Viewer
from desktop.jobs import Jobs, put_ui_thread_first
from desktop.theme.style import apply_theme
from dtengine.graph.layout import Direction
from tests.engine.graph.trees import random_tree, titanic

N_NODES, N_FRAMES = 100_001, 60
ZOOMS = (0.002, 0.01, 0.05, 0.15, 0.33, 0.35, 0.5, 0.63, 1.0, 4.0)


def milliseconds(canvas, jobs, action, *arguments):
    """From an action to the end of the frame that shows it."""
    start = time.perf_counter()
    action(*arguments)
    while not jobs.idle:
        time.sleep(0.001)
        QApplication.processEvents()
    canvas.repaint()
    return (time.perf_counter() - start) * 1000


def frames(canvas, jobs, zoom):
    """Pans and zooms around nodes picked at random, which are mostly where the tree is densest."""
    viewer, random, pans, zooms = canvas.viewer, np.random.default_rng(0), [], []
    for frame in range(N_FRAMES):
        if frame % 10 == 0:
            centre = random.choice(viewer.scene.centres)
        viewer.move(replace(viewer.camera, zoom=zoom).holding(centre, viewer.camera.view / 2))
        pans.append(
            milliseconds(canvas, jobs, viewer.move, viewer.camera.panned(np.array((9.0, 2.0)) * (frame % 10)))
        )
        zooms.append(milliseconds(canvas, jobs, viewer.zoom_by, random.uniform(0.99, 1.02)))
    return [figure for times in (pans, zooms) for figure in np.percentile(times, (50, 95))]


def main():
    app = QApplication([])
    apply_theme("light")
    put_ui_thread_first(app)
    jobs = Jobs()
    viewer = Viewer(jobs)
    canvas = TreeCanvas(viewer)
    canvas.resize(1200, 800)
    canvas.show()
    app.processEvents()
    milliseconds(canvas, jobs, viewer.show_tree, titanic())  # loads the kernels

    print(f"| {N_NODES:,} nodes | ms |\n| --- | --- |")
    print(f"| On screen | {milliseconds(canvas, jobs, viewer.show_tree, random_tree(N_NODES)):.0f} |")
    print(f"| Expand all | {milliseconds(canvas, jobs, viewer.expand_all):.0f} |")
    print("\n| Layout | Zoom | Pan, median ms | 95th | Zoom, median ms | 95th |\n" + "| --- " * 6 + "|")
    for direction in Direction:
        milliseconds(canvas, jobs, viewer.set_direction, direction)
        for zoom in (viewer.camera.fit_zoom, *ZOOMS):
            figures = " | ".join(f"{each:.1f}" for each in frames(canvas, jobs, zoom))
            print(f"| {direction} | {zoom:.2%} | {figures} |")
    jobs.close()


if __name__ == "__main__":
    main()
