"""Step three: takes the one reading of a table that the evidence leaves, or says what has to be asked."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from camebench_core.caching import derived
from camebench_core.files.fields import as_text, as_truth
from camebench_core.formats.entries import Entry, Reading, RunFile
from camebench_core.formats.question_index import QuestionIndex
from camebench_core.formats.table import hints
from camebench_core.formats.table.answers import find_answers
from camebench_core.formats.table.assignment import Assignment, quoted
from camebench_core.formats.table.columns import EACH, Table
from camebench_core.formats.table.details import find_costs, settings_of
from camebench_core.formats.table.extra_fields import find_extra_fields
from camebench_core.formats.table.questions import find_question
from camebench_core.formats.table.retrieval import find_retrieval
from camebench_core.formats.table.roles import KEY_ROLES, ONLY, RESULT_ROLES, ROLES
from camebench_core.formats.table.row_reader import RowReader
from camebench_core.formats.table.score_fields import Rank, score_fields
from camebench_core.formats.table.scores import as_its_total_counts, choose_score
from camebench_core.formats.table.systems import TRIAL_FIELD, System, narrowed, systems_in
from camebench_core.formats.table.trials import over_trials
from camebench_core.problems import InputError, Need, Remedy, WrongKindOfFile, some_of

_RESULT = (hints.ANSWER, hints.PREDICTION, hints.GOLD, hints.VERDICT, hints.JUDGE, hints.OUTCOME, hints.F1)
_ROW = "(row)"


def pooled(tables: Iterable[Table]) -> list[Table]:
    """Files with the same fields for their results are one table, so that they are all read alike."""
    pools: dict[object, list[Table]] = defaultdict(list)
    for table in tables:
        results = (each for each in table.columns if each.says(*_RESULT) and not each.says(hints.ERROR, hints.TRAP))
        names = frozenset(column.name for column in results if not column.parent)
        pools[names or table, table.format, table.delimiter, frozenset(table.told.items())].append(table)
    return [pool[0] if len(pool) == 1 else Table.joined(pool) for pool in pools.values()]


class TableReading:
    """While `fields.doubt` is set, the roles are those of its first option, and no figure may come of them."""

    def __init__(self, table: Table, index: QuestionIndex) -> None:
        fields = find_question(Assignment(table, index))
        self.systems = systems_in(fields)
        self.chosen = [system for system in self.systems if system.is_meant_by(table.told, self.systems)]
        """Those that the user's choices leave."""
        series = list(dict.fromkeys(system.series for system in self.chosen or self.systems))
        self._trials: list[System] = [system for system in self.chosen or self.systems if system.series == series[0]]
        if self.systems:
            fields = find_question(Assignment(narrowed(table, self._trials, self.systems), index))
        if fields.roles.keys().isdisjoint(KEY_ROLES) and "question_id" not in table.told:
            rows = [row._replace(cells={**row.cells, _ROW: f"row-{at}"}) for at, row in enumerate(fields.rows, 1)]
            numbered = replace(fields.table, rows=rows, told={**fields.told, "question_id": _ROW})
            fields = find_question(Assignment(numbered, index))
            fields.warn("names no questions, so its rows are numbered")
        if len(series) > 1 or (self.systems and not self.chosen):
            many = f"It holds {len(series)} systems or settings"
            fault = many if self.chosen else f"No system here is named “{table.told.get(ONLY)}”"
            fields.ask(f"{fault}. Which one?", ({ONLY: name} for name in series))
        if any(trial.name != trial.series for trial in self._trials):  # one name for the trial is enough
            fields.exclude(*(column for column in fields.free if column.says(TRIAL_FIELD) and column.leaf != "seed"))
        self.fields = fields
        golds = fields.own("gold")
        rivals = find_answers(fields)
        self._scores = score_fields(fields)
        self._score = choose_score(fields, self._scores)
        self._rivals = tuple(column.name for column in rivals) if self._score and rivals[1:] else ()
        if not self._score and len(self._trials) > 1:
            fields.ask("Its trials have no scores to average. Which one?", ({ONLY: each.name} for each in self._trials))
        if not self._score and rivals:
            options = [{"prediction": column.name} for column in rivals]
            as_context = [{"prediction": "", "memory_snippets": rivals[0].name}] * (len(rivals) == 1)
            fields.ask("Which field holds the system's answers?", options + as_context)
        elif self._rivals:
            fields.warn(
                f"{quoted(rivals)} hold different answers. The first is shown, and neither is graded anew",
                "prediction",
            )
        if not self._score and "prediction" in fields.roles and not any(fields.loaded):
            fields.ask_which("gold", fields.rivals("gold", golds))
        find_extra_fields(fields, self._scores)
        find_retrieval(fields)
        find_costs(fields)

    @property
    def has_own_results(self) -> bool:
        is_plain = any(column.key == "answer" for column in self.fields.roles.get("prediction", ()))
        return is_plain or any(map(self.fields.has_own, RESULT_ROLES))

    @property
    def its_fields(self) -> str:
        names = [each.name for each in self.fields.table.columns if each.name[:1] != "(" and EACH not in each.name]
        return f"Its fields are {some_of(names, 12)}."

    @cached_property
    def refusal(self) -> InputError | None:
        """Why it can't be read as a run."""
        fields, roles, advice = self.fields, self.fields.roles, self.its_fields
        hits = [each.column for each in self._scores if each.rank is Rank.RETRIEVAL and each.is_readable]
        is_gradable = "prediction" in roles and ("gold" in roles or (self._score and fields.rows[1:]))
        if hits and roles.keys().isdisjoint(RESULT_ROLES):
            fault, remedy = (
                f"holds only scores of retrieval: {quoted(hits[:4])}",
                Remedy(Need.TAKE_AS_SCORE, hits[0].name),
            )
            advice = "To measure retrieval here, add what was retrieved as “turn_ids” or “sessions”."
        elif roles.keys().isdisjoint(RESULT_ROLES):
            fault, remedy = "has no predictions, turn ids or snippets", Remedy(Need.NAME_A_FIELD, "prediction")
            advice = f"{quoted(roles['gold'])} is the gold. {advice}" if "gold" in roles else advice
        elif roles.keys().isdisjoint(KEY_ROLES) or (fields.told.get("question_id") == _ROW and not is_gradable):
            fault, remedy = "has no question ids", Remedy(Need.NAME_A_FIELD, "question_id")
        else:
            return None
        return WrongKindOfFile(fault, fields.table.name, advice=advice, remedy=remedy)

    def reading(self, file: str) -> Reading:
        roles = {
            role: tuple(each.name for each in self.fields.roles.get(role, ()) if each.name != _ROW) for role in ROLES
        }
        if self._score and self._score.right:
            roles["verdict"] = (self._score.option["verdict"],)
        used = {role: names for role, names in roles.items() if names}
        return Reading(file, self.fields.table.format, used, self.fields.doubt, len(self._trials) or 1, self._rivals)

    @cached_property
    def files(self) -> list[RunFile]:
        """What each of the table's files says."""
        fields, trials = self.fields, self._trials
        by_file: dict[str, dict[int, Entry]] = {file: {} for file in fields.table.beside}
        for at, entry in RowReader(fields, self._score).entries():
            by_file[entry.file][at] = entry
        if score := self._score:
            by_file = {file: own and as_its_total_counts(score, self._scores, own) for file, own in by_file.items()}
        if trials[1:]:
            fields.warn(
                f"holds {len(trials)} trials. Each question has their mean score, and the worst one's answer",
                "",
                "info",
            )
        depths = (re.search(r"(?:recall|ndcg)\w*@(\d{1,6})$", column.name) for column in fields.table.columns)
        stores = ((row.cells.get("trajectory"), row.cells.get("memory_store")) for row in fields.rows)
        notes = ((name, note) for name, store in stores if isinstance(store, list) for note in store)
        store = tuple(as_text({"trajectory": name, **note}) for name, note in notes if isinstance(note, dict))
        shared = {k: v for k, v in trials[0].settings.items() if trials[-1].settings.get(k) == v} if trials else {}
        settings, stated = settings_of(fields), tuple({int(hit[1]) for hit in depths if hit})
        return [
            RunFile(
                self.reading(file),
                tuple(over_trials(fields, own) if trials[1:] else own.values()),
                benchmark=fields.benchmark,
                settings=settings[file] | shared,
                saw_evidence=any(as_truth(fields.rows[at].cells.get("saw_evidence")) for at in own),
                stated_depths=stated,
                store=store if file == fields.table.name else (),
            )
            for file, own in by_file.items()
        ]


@derived
def read_alone(table: Table) -> TableReading:
    """As far as it can be read without a benchmark."""
    return TableReading(table, QuestionIndex())
