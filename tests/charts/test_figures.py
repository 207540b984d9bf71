from datetime import UTC, datetime
from itertools import combinations

import plotly.graph_objects as go
import pytest

from camebench_core.charts.entities import entity_chart
from camebench_core.charts.experiments import trend_figure
from camebench_core.charts.exporting import printed, rows_of
from camebench_core.charts.flows import sankey_figure
from camebench_core.charts.lanes import lane_figure, lane_rows, time_axis, turn_axis
from camebench_core.charts.style import literal
from camebench_core.charts.timeline import timeline_chart
from camebench_core.explore import flows, timeline
from camebench_core.explore.search import find_turn
from tests.support.builders import benchmark_of, jsonl
from tests.support.studies import experiment, scored_run

NAMES = ["traj-0", "traj-1", "traj-2"]


@pytest.mark.parametrize("name", NAMES)
def test_flows_are_valid_plotly(demo, name):
    trajectory = demo.trajectories[name]
    steps = flows.selection(trajectory)
    for counted in (steps.action_flows, steps.object_flows):
        (trace,) = go.Figure(sankey_figure(counted, name, targets_are_actions=True)).data
        assert sum(trace.link.value) == sum(map(len, counted.values()))


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("by_time", [False, True])
def test_every_mark_of_a_timeline_lies_in_its_lane_and_inside_the_plot(demo, name, by_time):
    trajectory = demo.trajectories[name]
    for kind in timeline.lane_kinds(trajectory):
        panels = timeline.panels(trajectory, range(len(trajectory.turns)), kind, by_time=by_time, hits=[3])
        chart = timeline_chart(trajectory, panels)
        assert all(0 < point.x < 100 and 0 < point.y < 100 for point in chart.points)
        assert {point.y for point in chart.points if point.shape == "bar"} == {lane.y for lane in chart.lanes}
        assert {point.turn for point in chart.points if point.shape == "hit"} == {"4"}


@pytest.mark.parametrize("name", NAMES)
def test_no_marks_of_entities_touch_in_a_narrow_window(demo, name):
    trajectory = demo.trajectories[name]
    chart = entity_chart(trajectory, dict(list(flows.selection(trajectory).histories.items())[:20]))
    pixels = [(point.x * 2.1, point.y * chart.heights[0] / 100) for point in chart.points]
    assert all(abs(ax - bx) >= 10 or abs(ay - by) >= 10 for (ax, ay), (bx, by) in combinations(pixels, 2))


@pytest.mark.parametrize("name", ["turn-{}", "turn-{}0", "D1:{}", "a-long-hash-{}-x"])
def test_a_number_on_the_axis_leads_to_the_turn_above_it(name):
    rows = ({"id": name.format(number), "role": "a", "content": "Hi"} for number in range(2500))
    trajectory = benchmark_of({"t/turns.jsonl": jsonl(rows)}).trajectories["t"]
    ticks = turn_axis(trajectory, 1, 2500, 1).ticks
    assert [find_turn(trajectory, text) + 1 for _, text in ticks] == [500, 1000, 1500, 2000, 2500]


@pytest.mark.parametrize(
    ("first", "last", "ticks"),
    [
        ("2031-04-12 09:00", "2031-04-12 09:52", ["09:00", "09:15", "09:30", "09:45"]),
        ("2031-04-12 17:00", "2031-04-13 07:00", ["18:00", "21:00", "13 Apr", "03:00", "06:00"]),
        ("2023-05-08 13:00", "2023-10-22 09:00", ["Jun 2023", "Jul 2023", "Aug 2023", "Sep 2023", "Oct 2023"]),
        ("1962-05-08 13:00", "2003-10-22 09:00", ["1970", "1980", "1990", "2000"]),
    ],
)
def test_a_time_axis_has_round_ticks(first, last, ticks):
    ends = (datetime.fromisoformat(end).replace(tzinfo=UTC).timestamp() for end in (first, last))
    assert [text for _, text in time_axis(*ends, 1).ticks] == ticks


def test_the_figure_and_the_rows_of_lanes_have_every_mark(demo):
    trajectory = demo.trajectories["traj-0"]
    chart = timeline_chart(trajectory, timeline.panels(trajectory, range(240), "entity", by_time=False, hits=[3]))
    marks = [trace for trace in go.Figure(printed(lane_figure(chart))).data if trace.mode == "markers"]
    assert sorted(x for trace in marks for x in trace.x) == sorted(point.x for point in chart.points)
    assert len({trace.marker.symbol for trace in marks}) == len(marks) == len(trajectory.actions) + 1
    assert sum(row["turns"] for row in lane_rows(chart) if not row["mark"]) >= 240


def test_a_figure_gives_back_its_data_as_text():
    table = experiment(scored_run("=a<b>", "110", tokens=10), scored_run("c", "100", tokens=20))
    best, _ = rows_of(trend_figure(table, "context tokens"))
    assert best == {"series": "=a<b>", "point": "=a<b>", "context tokens": 10, "F1": 2 / 3} | {
        "interval_low": pytest.approx(table.rows[0].interval[0]),
        "interval_high": pytest.approx(table.rows[0].interval[1]),
    }


def test_labels_are_literal():
    assert literal("<b>%{x}") == "&lt;b&gt;%&#123;x}"
