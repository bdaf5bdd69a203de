"""Curves as PowerPoint's own charts, whose figures can be edited there."""

from typing import Any

from pptx.chart.data import XyChartData
from pptx.enum.chart import XL_CHART_TYPE, XL_MARKER_STYLE, XL_TICK_LABEL_POSITION, XL_TICK_MARK
from pptx.enum.dml import MSO_LINE
from pptx.util import Pt

from dtengine.export.report.plots import ACROSS, Plot
from dtengine.export.slides.lettering import ACCENT, MUTED, RULE, Area, fill, rgb, style, write


def add_chart(shapes: Any, plot: Plot, area: Area) -> None:
    data, named = XyChartData(), {"The tree": plot.points, "Random order": plot.chance, "Cut-off": plot.cut}
    for name in filter(named.get, named):
        series = data.add_series(name)
        for point in named[name]:
            series.add_data_point(*point)
    chart = shapes.add_chart(XL_CHART_TYPE.XY_SCATTER_LINES_NO_MARKERS, *area.lengths, data).chart
    chart.has_legend = False
    style(chart.font, 12, MUTED)
    write(chart.chart_title.text_frame, [plot.title], 15, is_bold=True)

    curve, chance, *cuts = chart.plots[0].series
    chance.format.line.color.rgb, chance.format.line.width = rgb(MUTED), Pt(1)
    chance.format.line.dash_style = MSO_LINE.DASH
    curve.format.line.color.rgb, curve.format.line.width = rgb(ACCENT), Pt(2.5)
    for cut in cuts:
        cut.marker.style, cut.marker.size = XL_MARKER_STYLE.CIRCLE, 10
        fill(cut.marker.format, ACCENT)
        fill(cut.format.line, ACCENT)

    across, up = chart.category_axis, chart.value_axis
    across.minimum_scale, across.maximum_scale, across.major_unit = 0, 1, 0.25
    up.minimum_scale, up.maximum_scale = plot.ticks[0], plot.ticks[-1]
    up.major_unit = plot.ticks[1] - plot.ticks[0]
    write(across.axis_title.text_frame, [ACROSS], 12, MUTED)
    for axis, pattern in ((across, "0%"), (up, plot.number_format)):
        axis.tick_labels.number_format, axis.tick_labels.number_format_is_linked = pattern, False
        axis.tick_label_position, axis.major_tick_mark = XL_TICK_LABEL_POSITION.LOW, XL_TICK_MARK.NONE
        axis.format.line.color.rgb = rgb(RULE)
    up.major_gridlines.format.line.color.rgb = rgb(RULE)
