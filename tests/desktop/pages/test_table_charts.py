import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from desktop.theme.charts import styled_figure
from desktop.theme.colours import LIGHT
from desktop.widgets.crosstab.display import Display
from desktop.widgets.crosstab.marks import draw_table
from dtengine.export.pictures.fonts import NO_LETTER, printable
from dtengine.stats.crosstab import Measure, crosstab


def table_of(shape, rows, seed=0):
    random = np.random.default_rng(seed)
    columns = {
        f"x{i}": random.choice([f"value {n}" for n in range(size)], rows) for i, size in enumerate(shape)
    }
    return crosstab(pd.DataFrame(columns).assign(y=random.normal(size=rows)), list(columns), mean_of="y")


def drawn(display, kind, size=(420, 360)):
    """Each cell's rectangle, as its least and greatest corners."""
    with styled_figure(LIGHT, *size) as figure:
        draw_table(display, kind, figure, LIGHT)
    tiles = figure.axes[0].collections[0]
    pairs = zip(tiles.cells, tiles.get_paths(), strict=True)
    return {cell: (path.vertices.min(axis=0), path.vertices.max(axis=0)) for cell, path in pairs if cell}


@settings(max_examples=40)
@given(
    shape=st.lists(st.integers(1, 14), min_size=1, max_size=3),
    rows=st.integers(1, 300),
    kind=st.sampled_from(["bars", "heat", "mosaic"]),
    measure=st.integers(0, 6),
    size=st.sampled_from([(260, 160), (700, 500)]),
)
def test_every_filled_cell_is_drawn_inside_the_chart(shape, rows, kind, measure, size):
    table = table_of(shape, rows)
    tiles = drawn(Display(table, table.measures[measure % len(table.measures)]), kind, size)
    assert set(tiles) >= set(map(tuple, np.argwhere(table.cells()).tolist()))
    assert all((low >= 0).all() and (high <= size).all() for low, high in tiles.values())


@pytest.mark.parametrize("shape", [(3, 4), (2, 3, 3)])
def test_a_mosaic_tile_is_as_large_as_its_count(shape):
    table = table_of(shape, 900)
    tiles = drawn(Display(table), "mosaic")
    per_row = [np.prod(high - low) / table.cells()[cell] for cell, (low, high) in tiles.items()]
    assert per_row == pytest.approx([per_row[0]] * len(per_row), rel=0.03)


def test_bars_start_at_zero_on_one_scale():
    table = table_of((4, 2, 2), 200)
    means, tiles = table.cells(Measure.MEAN), drawn(Display(table, Measure.MEAN), "bars", (700, 600))
    scales = [(high - low)[0] / abs(means[cell]) for cell, (low, high) in tiles.items()]
    assert scales == pytest.approx([scales[0]] * 16)


def test_bars_of_mean_dates_start_near_the_earliest():
    days = pd.to_datetime(["2024-01-01", "2024-03-01"]).as_unit("s").astype("int64")
    table = crosstab(pd.DataFrame({"x": ["a", "b"], "y": days}), ["x"], mean_of="y")
    early, late = (
        (high - low)[0] for low, high in drawn(Display(table, Measure.MEAN, of_dates=True), "bars").values()
    )
    assert 0 < early < late / 4


@pytest.mark.filterwarnings("error:Glyph")
def test_letters_that_our_typeface_lacks_come_from_the_system():
    labels = ["東京", "おおさか"]
    if NO_LETTER in printable("".join(labels)):
        pytest.skip("This computer has no Japanese typeface")
    with styled_figure(LIGHT, 300, 200) as figure:
        axes = figure.add_subplot()
        axes.barh(labels, [1, 2])
        figure.canvas.draw()
    assert all(len(each.get_fontfamily()) > 1 for each in axes.get_yticklabels())
