"""At which stage an answer that lists names or numbers went wrong."""

from dataclasses import replace

from camebench_core.diagnosis.case import Case
from camebench_core.diagnosis.items.memory_faults import note_fault, store_fault
from camebench_core.diagnosis.items.proofs import holding, names, notes_with, proof, sources_of
from camebench_core.diagnosis.notes.alignment import is_excerpt
from camebench_core.diagnosis.outcome import NO_STORE_CAVEAT, Reason, Stage
from camebench_core.runs.notes import Note
from camebench_core.scoring import Item
from camebench_core.text.item_search import passage, states


def item_stage(case: Case) -> Stage:
    match = case.grade.match
    if not match.gold:
        return Stage("unknown", "The gold answer is not known. Open the benchmark that this run answers.")
    if case.grade.answer.text is None:
        return Stage("unknown", "The run records a score but no answer.")
    if not match.omitted and not match.extra:
        return Stage("unknown", "Every item matches the gold, so the fault may be the judge's.")
    stage = _had_enough(case) if _had_the_turns(case) else note_fault(case) or _retrieval(case) or _reader(case)
    return stage if stage.sources else replace(stage, sources=sources_of(case, match.extra))


def _had_the_turns(case: Case) -> bool:
    """Every supporting turn came word for word, and the run's own words can't have misled the reader."""
    match, supporting = case.grade.match, case.evidence.supporting
    whole = {turn for note in case.seen or () for turn in note.verbatim}
    if not supporting or not whole.issuperset(supporting) or not all(map(case.saw, match.omitted)):
        return False
    return all(_only_quotes(case, note, item) for item in match.extra for note in case.seen_with(item))


def _only_quotes(case: Case, note: Note, item: Item) -> bool:
    turns = case.turns
    if any(states(turns[turn].text, item.sought) for turn in note.verbatim):
        return True
    return states(note.text, item.sought) and any(is_excerpt(note, turns[turn].text) for turn in note.turns)


def _retrieval(case: Case) -> Stage | None:
    evidence, omitted = case.evidence, case.grade.match.omitted
    # An item that no turn states can't have been retrieved: the gold is at fault, or has to be inferred.
    unstated = {item for item, turns in evidence.uncited.items() if not turns}
    if unseen := [item for item in omitted if case.saw(item) is False and item not in unstated]:
        return store_fault(case, unseen) or _unseen(case, unseen)
    if fault := store_fault(case, [item for item in omitted or evidence.gold if item not in unstated]):
        return fault
    # Of notes, only the whole store shows that one on a supporting turn was there to be retrieved.
    if not case.saw_raw_turns and not (case.prediction.snippets and case.memory and case.memory.is_whole):
        return None
    if evidence.asks_value and all(_value_reached_reader(case, item) for item in evidence.gold):
        return None
    missed = case.unreached(index for item in omitted for index in evidence.support(item))
    missed = missed or case.unreached(evidence.supporting)
    if not missed:
        return None
    message = f"The reader was not given supporting {case.named(missed)}."
    if not case.saw_raw_turns:
        if not (missed := [turn for turn in missed if case.notes_on([turn])]):
            return None
        message = f"What the run noted on supporting {case.named(missed)} was stored, but not retrieved."
    elif evidence.subject and case.turns:
        message = f"No retrieved turn gives {names(evidence.gold)} for {evidence.subject}; {case.named(missed)} does."
    notes = {turn: None if case.saw_raw_turns else case.notes_on([turn])[0] for turn in missed}
    proofs = tuple(proof(case, turn, note, evidence.gold, evidence.gold) for turn, note in notes.items())
    reason: Reason = "saw_nothing" if case.saw_nothing else "not_retrieved"
    return Stage("retrieval", message, case.ids(missed), reason=reason, proofs=proofs)


def _unseen(case: Case, unseen: list[Item]) -> Stage:
    due = {turn: item for item in unseen for turn in holding(case, item)}
    missed = case.unreached(sorted(due))
    stored = {turn: notes_with(case.notes_on([turn]), due[turn]) for turn in missed or sorted(due)}
    message = f"{names(unseen)} {'is' if len(unseen) == 1 else 'are'} not in what the reader saw"
    reason: Reason = "not_retrieved"
    if case.saw_nothing:
        message, reason = "Nothing was retrieved.", "saw_nothing"
    elif not missed:
        message, reason = f"{message}.", "not_seen"
    elif case.saw_raw_turns:
        message += f": {case.named(missed)} {'was' if len(missed) == 1 else 'were'} not retrieved."
    elif noted := [turn for turn in missed if stored[turn]]:
        message += f": what the run noted on {case.named(noted)} was stored, but not retrieved."
    elif case.memory and case.memory.is_whole:
        message += f": nothing on {case.named(missed)} was retrieved."
    else:
        message, reason = f"{message}, and neither is a note on {case.named(missed)}. {NO_STORE_CAVEAT}", "not_seen"
    proofs = tuple(
        proof(case, turn, next(iter(notes or case.notes_on([turn])), None), [due[turn]], [due[turn]])
        for turn, notes in stored.items()
    )
    return Stage("retrieval", message, case.ids(missed), reason=reason, proofs=proofs)


def _value_reached_reader(case: Case, item: Item) -> bool:
    turns, subject = case.turns, case.evidence.subject
    if not turns:
        return False
    about = [index for index in case.reached if index in case.evidence.supporting or subject in turns[index].entities]
    return any(states(turns[index].text, item.sought) for index in about)


def _reader(case: Case) -> Stage:
    if case.prediction.snippets and not case.saw_raw_turns:
        return _with_notes(case)
    if not case.saw_raw_turns:
        doubt = "The run doesn't record what it retrieved. Add turn_ids or memory_snippets to find the stage."
    elif not case.evidence.supporting:
        doubt = "The question cites no known turn, so there is no telling whether its evidence was retrieved."
    elif unstated := [item for item in case.grade.match.omitted if case.saw(item) is False]:
        doubt = f"No turn states {names(unstated)}: the gold may be wrong, or has to be inferred."
    else:
        return _had_enough(case)
    return Stage("unknown", doubt)


def _had_enough(case: Case) -> Stage:
    evidence = case.evidence
    given = [index for index in evidence.supporting if index in case.reached]
    given = given or [
        at for at in case.reached if any(states(case.turns[at].text, item.sought) for item in evidence.gold)
    ]
    quotes = (passage(note.text, [item.sought]) for item in case.grade.match.omitted for note in case.seen_with(item))
    proofs = tuple(replace(proof(case, turn, None, evidence.gold, ()), falls_short=False) for turn in given)
    message = f"The reader was given the support it needed, in {case.named(given)}."
    return Stage("reader", message, case.ids(given), next(quotes, ""), "had_enough", proofs)


def _with_notes(case: Case) -> Stage:
    """Notes that name an item may still say the wrong thing about it, and no rule can read that."""
    items = {"the gold": case.grade.match.gold, "the wrong item": case.grade.match.extra}
    mentioned = " and ".join(name for name, own in items.items() if any(map(case.saw, own)))
    lead = f"The reader's notes mention {mentioned or 'neither the gold nor the wrong item'}"
    if case.reached and (missed := case.unreached(case.evidence.supporting)):
        message = f"{lead}, but none is on supporting {case.named(missed)}: retrieval may be at fault."
        return Stage("unknown", message, case.ids(missed))
    return Stage("unknown", f"{lead}, so either they or the reader may be at fault.")
