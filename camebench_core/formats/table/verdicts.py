"""Chooses a table's verdict, and names whatever else could be one."""

import re
from collections.abc import Sequence
from statistics import fmean

from camebench_core.formats.entries import Total
from camebench_core.formats.table import hints
from camebench_core.formats.table.assignment import Assignment, quoted
from camebench_core.formats.table.candidates import Standing, TableCandidate, candidates_in, standing_of
from camebench_core.formats.table.codes import learnt_code
from camebench_core.formats.table.columns import Kind

_BY_WORDS = re.compile(r"\b(?:em|exact|substring|subem|contains?|f1|bleu\w*|rouge\w*)\b")
_AT_A_DEPTH = re.compile(r"\b(?:hits?|ndcg|mrr|rank|recall \d+|recall at)\b")


def shows_retrieval(table: Assignment) -> bool:
    return any(
        column.says(_AT_A_DEPTH) or (column.says(hints.RETRIEVAL, hints.CONTEXT) and column.kind is not Kind.NUMBER)
        for column in table.columns
    )


def is_about_retrieval(table: Assignment) -> bool:
    """Whether its scores, having no answers to be about, are likely those of what was retrieved."""
    return "prediction" not in table.roles and shows_retrieval(table)


def find_verdict(table: Assignment, totals: Sequence[Total]) -> None:
    found = candidates_in(table)
    stated = [each for each in found if any(not total.is_f1 and total.agrees(each.shares) for total in totals)]
    documented = table.documented("verdict")
    most = max((len(each.shares) for each in found if each.standing >= Standing.UNNAMED), default=0)

    def rank(each: TableCandidate) -> tuple[object, ...]:
        first, is_named = each.columns[0], each.standing > Standing.UNNAMED
        is_usable = (not each.is_constant, len(each.shares) * 2 > most, is_named and each in stated)
        is_plain = (each.is_decided, each.has_votes, first in documented, first.kind is not Kind.TEXT)
        return (*is_usable, each.is_decided and each.standing >= Standing.CORRECT, each.standing, *is_plain)

    credible = sorted((each for each in found if _is_credible(each, each in stated)), key=rank, reverse=True)
    if credible:
        _choose(table, credible)
    elif not _take_coded(table):
        if unreadable := [column for column in documented if column.values and column.kind is not Kind.OBJECT]:
            table.take("verdict", unreadable[0])  # so that each cell that is no verdict is reported
        else:
            _take_fraction(table, found, totals)
            _name_the_rest(table, found)


def _is_credible(candidate: TableCandidate, is_stated: bool) -> bool:
    if max(candidate.shares) > 1 or candidate.standing >= Standing.CORRECT:
        return max(candidate.shares) <= 1
    if is_about_retrieval(candidate.table) or not candidate.is_decided:
        return False
    if candidate.standing is Standing.SCORED:
        return is_stated or candidate.follows_the_gold is not False
    if candidate.standing is Standing.UNNAMED:
        return bool(candidate.follows_the_gold) or (is_stated and len(set(candidate.shares)) > 1)
    return is_stated and bool(candidate.follows_the_gold) and "f1" not in candidate.table.roles


def _choose(table: Assignment, credible: list[TableCandidate]) -> None:
    named = [each for each in credible if each.standing > Standing.UNNAMED]
    best = next((each for each in named if each.completes(credible[0])), credible[0])
    chosen = next((each for each in (best, *credible) if each.has_votes and each.shares == best.shares), best)
    is_guess = best not in named or (best.is_constant and best.columns[0] not in table.documented("verdict"))
    table.take("verdict", *chosen.columns, is_guess=is_guess)
    others = [each for each in named or credible if each is not chosen]
    # A script may score its judge's failure as 0, and say so only in the label beside it.
    failing = [each for each in others if each.standing > Standing.SCORED and any(mark.error for mark in each.marks)]
    if failing and "judge_error" not in table.told:
        table.take("judge_error", *table.roles.get("judge_error", ()), *(each.columns[0] for each in failing))
    rivals = [each for each in others if each.contradicts(chosen) and not each.is_constant]
    ours, *theirs = (f"{quoted(each.columns)} gives {fmean(each.shares):.4f}" for each in (chosen, *rivals[:6]))
    why = f"the verdict in {ours} and was taken, but {', '.join(theirs)}"
    table.leave_unused([each.columns[0] for each in rivals], "verdict", why)


def _take_coded(table: Assignment) -> bool:
    """A field of codes that follow the gold is the verdict if its name agrees, and is at least named if not."""
    standings = {column: standing_of(column, table) for column in table.free() if column.is_single}
    possible = (column for column, standing in standings.items() if standing >= Standing.UNNAMED)
    codes = {column: code for column in possible if (code := learnt_code(table, column))}
    best = max(codes, key=standings.__getitem__, default=None)
    is_a_scale = best is not None and best.kind is Kind.NUMBER and len(best.distinct) > 2
    if best is None or standings[best] is Standing.UNNAMED or is_a_scale:
        table.leave_unused(list(codes), "verdict")
        return False
    table.codes[best] = codes[best]
    table.take("verdict", best)
    table.guessed.add("verdict")
    right = next(value for value, share in codes[best].items() if share)
    table.warn(f"took {quoted([best])} for the verdict, with “{right}” for right, which is a guess", "verdict")
    return True


def _take_fraction(table: Assignment, found: list[TableCandidate], totals: Sequence[Total]) -> None:
    """With no verdict and no F1, a `score` from 0 to 1 may be the figure."""
    for each in found if not is_about_retrieval(table) else ():
        if each.standing is Standing.SCORED and max(each.shares) <= 1 and table.wants("f1"):
            is_stated = any(total.agrees(each.shares) for total in totals)
            if is_stated or each.follows_the_gold:
                table.take("f1", each.columns[0], is_guess=not is_stated)


def _name_the_rest(table: Assignment, found: list[TableCandidate]) -> None:
    """No verdict was taken, so the figure may not be the file's own."""
    free = table.free()
    likely = [each.columns[0] for each in found if _is_likely(each) and each.columns[0] in free]
    judging = [each for each in free if each.values and standing_of(each, table) is Standing.JUDGED]
    judging = [each for each in judging if not each.is_constant and set(each.ancestors).isdisjoint(judging)]
    table.leave_unused(likely or judging, "verdict")


def _is_likely(candidate: TableCandidate) -> bool:
    column, roles = candidate.columns[0], candidate.table.roles
    if candidate.standing is not Standing.OTHER:
        is_a_flag = set(candidate.shares) == {0, 1} and column.kind is not Kind.NUMBER
        return candidate.standing > Standing.UNNAMED or is_a_flag
    if column.says(_BY_WORDS):
        return "prediction" in roles and "f1" not in roles
    return bool(candidate.follows_the_gold) or ("prediction" in roles and column.says(hints.VERDICT))
