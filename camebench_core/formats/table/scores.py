"""Chooses a run's score on evidence: the file's own total, our own names, or fields that agree. Otherwise it asks."""

from collections.abc import Callable

from camebench_core.answers.free_text import FreeText
from camebench_core.files.fields import plain_key
from camebench_core.formats.entries import Entry
from camebench_core.formats.table import hints
from camebench_core.formats.table.assignment import Assignment, quoted
from camebench_core.formats.table.columns import Kind
from camebench_core.formats.table.roles import FieldMapping
from camebench_core.formats.table.score_fields import Rank, ScoreField, rank_of
from camebench_core.formats.table.totals import totals_in, ways_to_count
from camebench_core.problems import Problem

NO_SCORE: FieldMapping = {"verdict": "", "f1": ""}


def choose_score(fields: Assignment, found: list[ScoreField]) -> ScoreField | None:
    if "f1" in fields.roles:
        return ScoreField(fields, fields.roles["f1"])
    if named := fields.told["verdict"] if "verdict" in fields.roles else "":
        columns = fields.roles["verdict"]
        is_whole = ":" not in named or plain_key(named) == plain_key(",".join(column.name for column in columns))
        right = "" if is_whole else named.rpartition(":")[2]
        ways = ScoreField(fields, columns, rank_of(columns[0], fields), "verdict", right).directions()
    else:
        ways = [way for field in _narrowed(_likely(fields, found), found) for way in field.directions()]
        ways = [way for way in ways if way.is_stated] or ways
    if not ways:
        _ask_if_unread(fields)
        return None
    options = [way.option for way in ways]
    if len(ways) > 1 and all(way.columns == ways[0].columns and way.rank >= Rank.SCORE for way in ways):
        fields.ask(f"Which value of {quoted(ways[0].columns)} means right?", options + [NO_SCORE] * (len(ways) > 2))
    elif not any(way.rank >= Rank.CORRECT for way in ways) and not named and (ways[1:] or not _is_evident(ways[0])):
        f1 = [each.option for each in found if each.role == "f1" and each not in ways]
        fields.ask(
            "Which field is its score?",
            [*options, *f1, *[NO_SCORE] * ("prediction" in fields.roles and not fields.table.scores)],
        )
    elif ways[1:] or not (named or _is_evident(ways[0])):
        fields.ask("Which field is its score?", options if ways[1:] else [*options, NO_SCORE])
    elif not named and (f1s := [each.option for each in found if _is_cut_from(ways[0], each)]):
        fields.ask("Its verdict is only a threshold on the F1 that it states. Which is its score?", [*f1s, *options])
    fields.take(ways[0].role, *ways[0].columns)
    return ways[0]


def _ask_if_unread(fields: Assignment) -> None:
    """Our own grader's figure would be taken for the file's."""
    unread = [each for each in fields.free if len(each.distinct) > 1 and rank_of(each, fields) is Rank.JUDGE]
    totals = [each for beside in fields.table.beside.values() for each in totals_in(beside) if each.is_overall]
    if (unread or totals) and "prediction" in fields.roles and fields.wants("verdict") and not fields.own("recall"):
        fault = f"{quoted(unread[:6])} holds no verdicts that we can read" if unread else f"It states {totals[0]}"
        fields.ask(f"{fault}, and its rows show no score. Grade its answers anew?", [NO_SCORE], unless_scored=True)


def _likely(fields: Assignment, found: list[ScoreField]) -> list[ScoreField]:
    """Verdicts come before measures of words. Without answers, the scores of a log of retrieval are about that."""
    has_answers = "prediction" in fields.roles
    if not has_answers and fields.retrieves and not (fields.own("turn_ids") or fields.own("memory_snippets")):
        return [each for each in found if each.rank >= Rank.CORRECT]
    f1 = [each for each in found if each.role == "f1"]
    judged = [each for each in found if each.rank >= Rank.SCORE and (each.paired(each) or not each.is_readable)]
    if any(each.rank >= Rank.CORRECT or each.is_binary for each in judged):
        return f1 if f1 and all(_sums_up_items(each, f1[0]) for each in judged) else judged
    flags = [each for each in found if each.rank <= Rank.FLAG and has_answers and _may_be_a_verdict(each)]
    lexical = [each for each in found if each.rank is Rank.LEXICAL and each not in f1]
    return [
        *judged,
        *f1,
        *flags,
        *(each for each in lexical if each.is_stated or fields.table.scores or not (f1 or judged)),
    ]


def _may_be_a_verdict(flag: ScoreField) -> bool:
    if len(flag.column.distinct) < 2 or not flag.is_binary:
        return False
    is_named = flag.column.says(hints.VERDICT, hints.JUDGE)
    follows = any((way.correlation or 0) > 0.5 for way in flag.directions())
    return flag.is_stated or (is_named or follows if flag.rank is Rank.FLAG else is_named and follows)


def _sums_up_items(verdict: ScoreField, f1: ScoreField) -> bool:
    """Where answers are lists, a mere `correct` says only whether all items were found."""
    if verdict.column.key == "grade" or (verdict.rank is Rank.JUDGE and verdict.column.key != "verdict"):
        return False
    if benchmark := verdict.fields.benchmark:
        return not isinstance(benchmark.rules, FreeText)
    recall = [ScoreField(f1.fields, (column,)) for column in f1.fields.own("recall")]
    return any(all(ours == (theirs == 1) for ours, theirs in verdict.paired(each)) for each in (f1, *recall))


def _is_made_of(verdict: ScoreField, finer: ScoreField) -> bool:
    """Whether a verdict goes before a finer score: it is that score's threshold, or the only one named as a verdict."""
    wrong, right = ([theirs for ours, theirs in verdict.paired(finer) if ours == value] for value in (0, 1))
    is_before = verdict.rank > finer.rank == Rank.SCORE or max(wrong, default=0) <= min(right, default=1)
    return verdict.rank >= Rank.SCORE and verdict.is_readable and verdict.is_binary > finer.is_binary and is_before


def _is_cut_from(verdict: ScoreField, f1: ScoreField) -> bool:
    is_open = f1.role == "f1" and verdict.rank < Rank.JUDGE and f1.is_stated and not verdict.is_stated
    return is_open and len(verdict.shares) >= 30 and _is_made_of(verdict, f1)


def _narrowed(rivals: list[ScoreField], found: list[ScoreField]) -> list[ScoreField]:
    def keep(test: Callable[[ScoreField], object]) -> None:
        """Unless none would be left."""
        rivals[:] = (len(rivals) > 1 and list(filter(test, rivals))) or rivals

    keep(lambda each: each.column.kind is not Kind.TEXT or each.column.length < 30)  # a label, and not a whole reply
    keep(lambda each: not each.column.says(hints.NEGATIVE, hints.REASON))
    keep(lambda each: each.is_readable)
    if any(each.rank is Rank.JUDGE for each in rivals):  # a `correct` that only says whether the words match
        lexical = [each for each in found if each.rank is Rank.LEXICAL]
        keep(lambda each: each.rank is Rank.JUDGE or not any(map(each.agrees, lexical)))
    keep(lambda each: each.is_stated)
    most = max((len(each.column.values) for each in rivals), default=0)
    keep(lambda each: len(each.column.values) * 2 > most)
    keep(lambda each: not any(_is_made_of(other, each) for other in rivals))
    best = max((each.rank for each in rivals), default=0)
    keep(lambda each: each.is_own and (each.rank == best or (each.role == "f1" and each.is_stated)))

    def merit(each: ScoreField) -> tuple[object, ...]:
        """A final verdict also covers the right answers that its judge was never asked about."""
        has_votes = any(given and given.votes for given in each.verdicts)
        return each.shares.count(1), has_votes, -each.top, each.role == "f1", each.rank, each.is_own

    kept: list[ScoreField] = []
    for rival in sorted(rivals, key=merit, reverse=True):  # of those that agree, the best stands for all
        kept += [] if any(map(rival.agrees, kept)) else [rival]
    return [each for each in rivals if each in kept]


def _is_evident(field: ScoreField) -> bool:
    """Whether the only likely field can be taken without asking."""
    fields, is_unrelated = field.fields, field.correlation is not None and field.correlation < 0.15
    if field.is_stated or fields.table.scores is not None:
        return True
    if field.role == "f1":
        return not (is_unrelated and fields.retrieves and not fields.own("turn_ids"))
    is_sparse = len(field.column.values) * 2 <= len(fields.rows) and not field.is_own and field.rank < Rank.JUDGE
    is_unrelated |= field.correlation is None and fields.retrieves and not field.is_binary  # it may be a search's score
    return field.rank >= Rank.SCORE + is_unrelated and field.top in (1, 100) and not is_sparse


def as_its_total_counts(score: ScoreField, found: list[ScoreField], entries: dict[int, Entry]) -> dict[int, Entry]:
    """One file's entries, by row. They must give a figure that the file states, in one of the usual ways to count."""
    fields, file = score.fields, next(iter(entries.values())).file
    totals = [score.on_its_scale(each) for each in totals_in(fields.table.beside[file])]
    lexical = [each for each in found if each.rank is Rank.LEXICAL and each.columns != score.columns]
    overall = [each for each in totals if each.is_overall and each.is_about(score.role)]
    ours = [entry.share for entry in entries.values()]
    if not overall or not (known := [share for share in ours if share is not None]):
        return entries
    failed = [bool(entry.prediction.error) and entry.share is not None for entry in entries.values()]
    ways = ways_to_count(ours, failed, [entry.question.type == "adversarial" for entry in entries.values()])
    rates = [each for each in totals if not each.is_count]  # a count of right answers fits several ways
    stated = ((how, total) for pool in (rates, totals) for how in ways for total in pool if total.agrees(ways[how]))
    how, total = next(stated, ("", None))
    if how and score.role not in fields.told:
        fields.problems.append(Problem("warning", file, None, f"states {total}, which {how}. So does the figure here"))
        return {at: entry.counted_as(share) for (at, entry), share in zip(entries.items(), ways[how], strict=True)}
    last = {fields.question_key(fields.rows[at]): entry.share for at, entry in entries.items()}
    votes = [float(vote) for entry in entries.values() for vote in entry.prediction.votes]
    figure = f"{sum(known) / len(known):.4f} over {len(known):,} questions"
    if by_votes := next((each for each in rates if each.agrees(votes) and not each.agrees(ours)), None):
        message = f"states {by_votes}, the mean of the single votes. By majority it is {figure}"
        fields.problems.append(Problem("info", file, None, message))
    elif (how or not total) and not any(each.agrees(list(last.values())) for each in overall):
        unexplained = [each for each in overall if not any(other.gives([each], file) for other in lexical)]
        message = f"states {(unexplained or overall)[0]}, but its rows give {figure}"
        if unexplained and score.role in fields.told:
            fields.problems.append(Problem("warning", file, None, message))
        elif unexplained:
            others = (each for each in found if each.rank >= Rank.SCORE or each.role == "f1" or each.is_stated)
            rivals = [each.option for each in others if each.is_readable and not each.agrees(score)]
            fields.ask(f"It {message}. Which reading is right?", [score.option, *rivals])
    return entries
