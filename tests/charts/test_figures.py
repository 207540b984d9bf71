import plotly.graph_objects as go
import pytest

from camebench_core.charts.flows import lives_figure, sankey_figure
from camebench_core.charts.style import literal
from camebench_core.charts.timeline import timeline_figure
from camebench_core.explore import flows, timeline


@pytest.mark.parametrize("name", ["traj-0", "traj-1", "traj-2"])
def test_every_figure_is_valid_plotly(demo, name):
    trajectory = demo.trajectories[name]
    steps, everything = flows.steps_of(trajectory), range(len(trajectory.turns))
    figures = [
        sankey_figure(flows.action_flows(trajectory, steps), 300, targets_are_actions=True),
        sankey_figure(flows.object_flows(steps), 300, targets_are_actions=False),
        lives_figure(trajectory, flows.lives(steps))[0],
    ]
    for kind in timeline.lane_kinds(trajectory):
        figures += [
            timeline_figure(trajectory, timeline.panels(trajectory, everything, kind, by_time=by_time, hits=[3]))
            for by_time in (False, True)
        ]
    assert all(go.Figure(figure).data for figure in figures)


def test_labels_are_literal():
    assert literal("<b>%{x}") == "&lt;b&gt;%&#123;x}"
