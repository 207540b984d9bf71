"""Draws a chart of lanes as SVG."""

import zlib

from markupsafe import Markup

from camebench_core.charts.lanes import LaneChart, Point, lane_figure, lane_rows
from camebench_core.charts.style import action_colour
from pages.render import downloads, view

_AXIS_PIXELS = 44


def drawn(chart: LaneChart, selected_lane: str = "") -> Markup:
    """`data-own` names the content, so that a redraw replaces the whole chart or leaves it alone."""
    inner = view.render(
        "lanes",
        chart=chart,
        selected_lane=selected_lane,
        marks=Markup("".join([_mark(point, chart.bar_width) for point in chart.points])),
        described=[
            (point.x, point.y, point.height, point.tip, point.turn, point.span, point.entity) for point in chart.points
        ],
    )
    least, most = (pixels + _AXIS_PIXELS for pixels in chart.heights)
    return Markup('<div class="cb-chart lanes" data-own="{}" style="min-height:{}px;max-height:{}px">{}</div>').format(
        zlib.crc32(inner.encode()), least, most, inner
    )


def lane_downloads(name: str, chart: LaneChart) -> Markup:
    return downloads.links(name, lambda: (lane_figure(chart), lane_rows(chart)))


def _mark(point: Point, width: float) -> str:
    """Only numbers and our own names, so nothing to escape; a template would take several times as long."""
    colour = action_colour(point.action)
    if point.shape != "bar":
        place = f'x="{point.x}%" y="{point.y:.2f}%"'
        return f'<use class="point {point.shape}" href="#shape-{point.shape}" {place} fill="{colour}"/>'
    place = f'x="{point.x - width / 2:.2f}%" y="{point.y - point.height / 2:.2f}%"'
    return f'<rect class="point" {place} width="{width}%" height="{point.height}%" fill="{colour}"/>'
