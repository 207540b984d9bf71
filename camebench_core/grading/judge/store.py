"""The judges' verdicts, which were paid for: by request, so that none is sent twice, and by answer, for good."""

from collections.abc import Iterable, Mapping

import msgspec

from camebench_core.grading.judge.endpoint import Judge
from camebench_core.grading.judge.prompts import JudgedAnswer, JudgeRequest
from camebench_core.scoring import Prompt, Verdict
from camebench_core.workspace.database import Store, as_json

_VERDICT, _JUDGED_ANSWER = msgspec.json.Decoder(Verdict), msgspec.json.Decoder(JudgedAnswer)


class VerdictStore(Store):
    def revision(self) -> int:
        """Grows with each verdict and each judging."""
        tables = ("verdicts", "judged_answers", "judged_runs")
        rows = self.db.read("SELECT " + "+".join(f"(SELECT ifnull(max(rowid), 0) FROM {t})" for t in tables))
        return int(rows[0][0]) if rows else 0

    def judges_of(self, answers_id: str) -> list[Judge]:
        rows = self.db.read("SELECT judge FROM judged_runs WHERE answers = ? ORDER BY rowid", answers_id)
        return list(dict.fromkeys(msgspec.json.decode(judge, type=Judge) for (judge,) in rows))

    def grader_id(self, judge: Judge) -> str:
        """Where a judge has verdicts of format 1, links with its plain id lead to those."""
        query = "SELECT 1 FROM verdicts WHERE old_format = 1 AND NOT failed AND url = ? AND model = ? LIMIT 1"
        is_taken = not judge.variant and self.db.read(query, judge.url, judge.model)
        return f"{judge.id}-2" if is_taken else judge.id

    def note_judged(self, judge: Judge, answers_id: str) -> None:
        self.db.write("INSERT OR IGNORE INTO judged_runs VALUES (?, ?)", answers_id, as_json(judge))

    def find(self, keys: Iterable[str]) -> dict[str, Verdict]:
        """By the key of the request. Failures too."""
        rows = self.db.find("SELECT key, verdict FROM verdicts", keys)
        return {key: _VERDICT.decode(verdict) for key, verdict in rows}

    def verdicts_on(self, requests: Iterable[JudgeRequest], judge: Judge) -> dict[str, Verdict]:
        """By answer id: the verdict on that answer, or else on an equal request, which another answer may have made."""
        by_key = {judge.answer_key(request.answer_id): request for request in requests}
        rows = self.db.find("SELECT key, verdict FROM judged_answers", by_key)
        found: dict[str, Verdict] = {by_key[key].answer_id: _JUDGED_ANSWER.decode(verdict) for key, verdict in rows}
        rest = [
            (request, judge.key_of(request.prompt))
            for request in by_key.values()
            if request.answer_id not in found and isinstance(request.prompt, Prompt)
        ]
        cached = self.find(key for _, key in rest)
        for request, key in rest:
            if verdict := cached.get(key):
                found[request.answer_id] = verdict if verdict.error else request.judged(verdict)
        return found

    def save(self, judge: Judge, verdicts: Mapping[str, Verdict], answers: Mapping[str, JudgedAnswer]) -> None:
        """By the key of the request, and by answer id. A verdict replaces a failure, and nothing replaces a verdict."""
        insert = "INSERT OR IGNORE INTO verdicts (key, url, model, verdict, failed) VALUES (?, ?, ?, ?, ?)"
        with self.db.transaction():
            for key, verdict in verdicts.items():
                self.db.write("DELETE FROM verdicts WHERE key = ? AND failed", key)
                self.db.write(insert, key, judge.url, judge.model, as_json(verdict), bool(verdict.error))
            for answer_id, answer in answers.items():
                row = judge.answer_key(answer_id), as_json(answer)
                self.db.write("INSERT OR IGNORE INTO judged_answers VALUES (?, ?)", *row)
