"""What is in here?"""

from collections import Counter

from camebench_core.explore.search import has_all_words
from camebench_core.results.facets import in_order
from pages.panels.controls import filter_row
from pages.panels.open_data import open_data_panel
from pages.render import view
from pages.render.remedies import explained
from pages.state.paging import paged
from pages.state.scope import current_scope

scope = current_scope()
benchmark = scope.loaded
if benchmark is None:
    view.notice(explained(scope.faults["data"]), "error")
else:
    trajectories = list(benchmark.trajectories.values())
    types = Counter(question.type for trajectory in trajectories for question in trajectory.questions)
    view.show_template("overview_summary", benchmark=benchmark, trajectories=trajectories, questions=types.total())
    if len(trajectories) > 20:
        with filter_row("page") as row:
            query = row.search_box("Find a trajectory", "Its id, or words of a question or its type")
        trajectories = [
            each
            for each in trajectories
            if has_all_words(query, each.id, *(f"{q.text} {q.type}" for q in each.questions))
        ]
    view.show_template(
        "overview",
        page=paged(trajectories, 14),
        types={name: types[name] for name in in_order(types)},
        most_tokens=max((each.tokens or 0 for each in benchmark.trajectories.values()), default=0) or 1,
        one_question_each=types.total() == len(benchmark.trajectories),
        problems=benchmark.problems,
    )

open_data_panel(scope)
