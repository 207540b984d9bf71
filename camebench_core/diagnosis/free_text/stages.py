"""At which stage a free-text answer went wrong."""

from dataclasses import replace

from camebench_core.diagnosis.case import Case
from camebench_core.diagnosis.free_text.causes import agreeing, gives_date, is_unexplained
from camebench_core.diagnosis.free_text.date_traces import checked_for_dates, trace_date
from camebench_core.diagnosis.free_text.fact_traces import trace_fact, trace_turn
from camebench_core.diagnosis.free_text.facts import Fact
from camebench_core.diagnosis.free_text.messages import sentence
from camebench_core.diagnosis.free_text.traces import Trace
from camebench_core.diagnosis.outcome import STAGE_OF, Proof, Stage, quoted
from camebench_core.diagnosis.terms import terms
from camebench_core.multimap import multimap
from camebench_core.text.words import around

_BLAME_ORDER = ("retrieval", "memory", "unknown", "reader")
_ONLY_OVERLAP = "A partial word overlap doesn't show that the answer is wrong. An LLM judge can tell."


def text_stage(case: Case) -> Stage:
    if case.question.expects_abstention:
        message = "An abstention was due: the conversation doesn't hold the answer, and cited turns only resemble it."
        return Stage("unknown", message)
    if case.seen is None and case.basis is None:
        return Stage("unknown", "Nothing records what its reader saw, so the stage can't be told.")
    if not case.turns or not case.needed:
        return _without_turns(case)
    if doubt := _may_be_right(case):
        return Stage("unknown", doubt)
    traces = sorted(_traces(case), key=lambda trace: _BLAME_ORDER.index(STAGE_OF[trace.reason]))
    first, needs, proofs = traces[0], case.needs, _proofs(traces)
    if case.saw_nothing and STAGE_OF[first.reason] == "retrieval":
        return replace(nothing_retrieved(case), proofs=proofs)
    alike = [trace for trace in traces if trace.reason == first.reason]
    message, turns = sentence(case, alike), [trace.turn for trace in alike]
    # Where the reader had most of the items that it left out, but not all, no one stage is to blame.
    had = sum(trace.reason == "had_enough" for trace in traces)
    if len(needs.facts) > 2 and len(traces) / 2 < had < len(traces) and all(trace.detail for trace in traces):
        shared = f"The reader had {had} of the {len(traces)} items that it left out, so the fault is shared."
        return Stage("unknown", f"{shared} {message}", case.ids(turns), proofs=proofs)
    if needs.uncited and needs.cited:
        turns += needs.cited
        message += (
            f" Check the citation: the benchmark cites {case.named(needs.cited)}, "
            f"but only uncited {case.named(needs.uncited[0].turns)} states {quoted(needs.uncited[0].text)}."
        )
    quote = around(first.note.text, first.note_spans) if first.note else ""
    return Stage(STAGE_OF[first.reason], message, case.ids(turns), quote, first.reason, proofs)


def nothing_retrieved(case: Case) -> Stage:
    return Stage("retrieval", "Nothing was retrieved.", case.ids(case.needed), reason="saw_nothing")


def _proofs(traces: list[Trace]) -> tuple[Proof, ...]:
    """One for each turn and note, with the marks of all its details."""
    return tuple(
        Proof(
            turn,
            tuple(sorted({span for trace in own for span in trace.turn_spans})),
            note,
            tuple(sorted({span for trace in own for span in trace.note_spans})),
            own[0].given,
            falls_short=any(trace.reason not in ("had_enough", None) for trace in own),
        )
        for (turn, note), own in multimap(((trace.turn, trace.note), trace) for trace in traces).items()
    )


def _without_turns(case: Case) -> Stage:
    cited = case.evidence.cited
    if case.saw_nothing:
        return nothing_retrieved(case)
    if not cited:
        return Stage("unknown", "Nothing records this question's evidence, so the stage can't be told.")
    if case.prediction.snippets:
        return Stage("unknown", "To tie the reader's notes to their turns, open the benchmark that this run answers.")
    if case.grade.status == "partial":
        return Stage("unknown", _ONLY_OVERLAP)
    if missed := [index for index in cited if index not in case.retrieved]:
        message = f"The reader was not given answer {case.named(missed)}."
        return Stage("retrieval", message, case.ids(missed), reason="not_retrieved")
    return Stage("reader", f"The reader was given answer {case.named(cited)}.", case.ids(cited), reason="had_enough")


def _may_be_right(case: Case) -> str:
    if agreeing(case):
        return "The answer holds all of the gold, so the fault may be the grader's."
    said, when = terms(case.reply), case.needs.when
    holds_gold = gives_date(case, when) if when else all(own <= said for own in case.needs.parts.values())
    if holds_gold and not case.saw_nothing and not case.needs.is_opinion and is_unexplained(case):
        return "The answer has what the gold says, so either the rest of it is wrong or the grader is."
    overlaps = case.grade.status == "partial" and any(own & said for own in case.needs.parts.values())
    return _ONLY_OVERLAP if overlaps and is_unexplained(case) else ""


def _traces(case: Case) -> list[Trace]:
    needs, turns = case.needs, case.turns
    if needs.when:
        dated = [trace_date(case, at, said, needs.when) for at in needs.facts[0].turns if (said := turns[at].time)]
        enough = [trace for trace in dated if trace.reason == "had_enough"]
        return enough or dated or [trace_turn(case, turn) for turn in needs.turns]
    lacking = [fact for fact in needs.facts if fact.text in case.lacking] or needs.facts
    lacking = _joined(lacking) if len(lacking) == len(needs.facts) else lacking
    traces = [checked_for_dates(case, trace_fact(case, fact)) for fact in lacking if fact.turns]
    if not traces:
        return _inferred(case, [checked_for_dates(case, trace_turn(case, turn)) for turn in needs.turns])
    if not case.saw_raw_turns or len(needs.facts) > 1 or traces[0].reason != "had_enough":
        return traces
    # A raw turn that states the gold may still need the other answer turns to be understood.
    fact, stating = needs.facts[0], traces[0].turn
    is_whole = fact.detail == fact.terms
    if is_whole and needs.is_on_topic(stating):
        return traces
    explained = fact.turns if is_whole else [stating]
    return [*traces, *(trace_turn(case, turn) for turn in needs.turns if turn not in explained)]


def _joined(facts: list[Fact]) -> list[Fact]:
    """An answer that has none of what one turn states lacks one thing, however the gold is punctuated."""
    if len(facts) < 2 or not all(fact.turns for fact in facts) or len({fact.turns[0] for fact in facts}) > 1:
        return facts
    own = frozenset(term for fact in facts for term in fact.terms)
    detail = frozenset(term for fact in facts for term in fact.detail)
    return [Fact(", ".join(fact.text for fact in facts), own, facts[0].turns[:1], detail)]


def _inferred(case: Case, traces: list[Trace]) -> list[Trace]:
    """A count needs every one of its turns. An opinion can rest on any, so some of them prove nothing."""
    given = [trace for trace in traces if trace.given]
    if case.needs.is_opinion and given and len(given) < len(traces) and case.basis != "turn_ids":
        return [replace(trace, reason=None) for trace in given]
    return traces
