"""The judges' verdicts, which were paid for: by request, so that none is sent twice, and by answer, for good."""

from collections.abc import Iterable, Mapping

import msgspec

from camebench_core.grading.judge.endpoint import Judge
from camebench_core.grading.judge.prompts import JudgedAnswer
from camebench_core.scoring import Verdict
from camebench_core.workspace.database import Database
from camebench_core.workspace.review_rows import as_json

_VERDICT, _JUDGED_ANSWER = msgspec.json.Decoder(Verdict), msgspec.json.Decoder(JudgedAnswer)


class KeptVerdicts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def revision(self) -> int:
        """Grows with each verdict and each judging."""
        tables = ("verdicts", "judged_answers", "judged_runs")
        rows = self._database.read("SELECT " + "+".join(f"(SELECT ifnull(max(rowid), 0) FROM {t})" for t in tables))
        return int(rows[0][0]) if rows else 0

    def judges_of(self, answers_id: str) -> list[Judge]:
        rows = self._database.read("SELECT judge FROM judged_runs WHERE answers = ? ORDER BY rowid", answers_id)
        return list(dict.fromkeys(msgspec.json.decode(judge, type=Judge) for (judge,) in rows))

    def grader_id(self, judge: Judge) -> str:
        """Where a judge has verdicts of format 1, links with its plain id lead to those."""
        query = "SELECT 1 FROM verdicts WHERE old_format = 1 AND NOT failed AND url = ? AND model = ? LIMIT 1"
        is_taken = not judge.variant and self._database.read(query, judge.url, judge.model)
        return f"{judge.id}-2" if is_taken else judge.id

    def note_judged(self, judge: Judge, answers_id: str) -> None:
        self._database.execute("INSERT OR IGNORE INTO judged_runs VALUES (?, ?)", (answers_id, as_json(judge)))

    def find(self, keys: Iterable[str]) -> dict[str, Verdict]:
        rows = self._database.find("SELECT key, verdict FROM verdicts", keys)
        return {key: _VERDICT.decode(verdict) for key, verdict in rows}

    def find_answers(self, keys: Iterable[str]) -> dict[str, JudgedAnswer]:
        rows = self._database.find("SELECT key, verdict FROM judged_answers", keys)
        return {key: _JUDGED_ANSWER.decode(verdict) for key, verdict in rows}

    def save(self, judge: Judge, verdicts: Mapping[str, Verdict], answers: Mapping[str, JudgedAnswer]) -> None:
        """A verdict replaces a failure, and nothing replaces a verdict."""
        with self._database.write() as connection:
            for key, verdict in verdicts.items():
                connection.execute("DELETE FROM verdicts WHERE key = ? AND failed", (key,))
                connection.execute(
                    "INSERT OR IGNORE INTO verdicts (key, url, model, verdict, failed) VALUES (?, ?, ?, ?, ?)",
                    (key, judge.url, judge.model, as_json(verdict), bool(verdict.error)),
                )
            rows = ((key, as_json(answer)) for key, answer in answers.items())
            connection.executemany("INSERT OR IGNORE INTO judged_answers VALUES (?, ?)", rows)
