"""A review of format 1 holds only a hash of its question and answer. A run that has them tells which they are."""

from collections import defaultdict
from itertools import product

from camebench_core.caching import derived
from camebench_core.files.sources import fingerprint
from camebench_core.reviews.subjects import review_key
from camebench_core.runs.run import QuestionKey, Run


def questions_by_old_key(key: str, run: Run, *, is_own_run: bool) -> list[QuestionKey]:
    return (_own_keys if is_own_run else _keys)(run).get(key, [])


@derived
def _keys(run: Run) -> dict[str, list[QuestionKey]]:
    """The key of a question without text rests on its id alone, which another run may use for another question."""
    return {
        review_key(question, prediction.answer if prediction else None): [QuestionKey(trajectory.id, question.id)]
        for trajectory, question, prediction in reversed(list(run.questions()))
        if question.text
    }


@derived
def _own_keys(run: Run) -> dict[str, list[QuestionKey]]:
    """For the run's own reviews. Release 1.0 recognised fewer of a table's columns, and so made other keys."""
    exact, others = defaultdict(list), defaultdict(list)
    for trajectory, question, prediction in run.questions():
        key = QuestionKey(trajectory.id, question.id)
        exact[review_key(question, prediction.answer if prediction else None)].append(key)
        known = product({question.text, ""}, {question.gold or "", question.trap, ""})
        identities = (question.id, *(fingerprint((question.id, *each)) for each in known))
        for parts in product(identities, {prediction.answer or "", question.gold or ""} if prediction else ()):
            others[fingerprint(parts)].append(key)
    return {**others, **exact}
