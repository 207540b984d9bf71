"""At which stage an answer went wrong."""

from camebench_core.answers.items import lexicon
from camebench_core.diagnosis.case import Case
from camebench_core.diagnosis.text_stages import text_stage
from camebench_core.diagnosis.outcome import Stage
from camebench_core.runs.notes import Note
from camebench_core.scoring import Item, WholeMatch
from camebench_core.text.finding import affirms, is_denied, passage, states
from camebench_core.text.words import listed, shorten


def find_stage(case: Case) -> Stage:
    match = case.grade.match
    if case.grade.status == "error":
        return Stage("unknown", "Generation failed, so there is no answer to trace.")
    if isinstance(match, WholeMatch):
        return text_stage(case)
    if not match.gold:
        return Stage("unknown", "The gold answer is not known. Open the benchmark that this run answers.")
    if case.grade.answer.text is None:
        return Stage("unknown", "The run records a score but no answer.")
    if not match.omitted and not match.extra:
        return Stage("unknown", "Every item matches the gold, so the fault may be the judge's.")
    return _memory(case) or _retrieval(case) or _reader(case)


def _memory(case: Case) -> Stage | None:
    notes = case.notes_on(case.evidence.supporting)
    faults = [(note, fault) for note in notes if (fault := _wrong_in_place(case, note) or _misfiled(case, note))]
    if not faults:
        return None
    note, (message, item) = faults[0]
    turn_ids = tuple(dict.fromkeys(note.turn_id for note, _ in faults if note.turn_id))
    where = f"The run's note on turn {case.trajectory.label(turn_ids[0])}"
    return Stage("memory", f"{where} {message}.", turn_ids, passage(note.full_text, [item.sought]))


def _wrong_in_place(case: Case, note: Note) -> tuple[str, Item] | None:
    match = case.grade.match
    turn = case.trajectory.turn(note.turn_id or "")
    due = [item for item in match.gold if turn and item.name in turn.entities] or match.gold
    for item in match.extra:
        if not (item.name or item.value is not None or (item.text[:1].isupper() and len(item.text.split()) <= 6)):
            continue
        if (item.value is not None) != case.evidence.asks_value or not affirms(note.full_text, item.sought):
            continue
        # A note that repeats what its turn says is faithful, however misleading.
        if turn and (item.name in turn.entities or states(turn.text, item.sought)):
            continue
        if not any(states(note.full_text, gold.sought) for gold in due) and not _is_other_fact(case, note, item):
            same_slot = [gold for gold in due if gold.slot == item.slot] or due
            return f"has {shorten(item.sought, 60)} in place of {_names(list(same_slot))}", item
    return None


def _is_other_fact(case: Case, note: Note, item: Item) -> bool:
    """A value question may cite the turns about both price and rating; a note with the one has not lost the other."""
    if item.value is None:
        return False
    return any(
        states(other.full_text, gold.sought)
        for other in case.notes_on(case.evidence.supporting)
        for gold in case.grade.match.gold
    )


def _misfiled(case: Case, note: Note) -> tuple[str, Item] | None:
    subject = case.evidence.subject
    item = next((item for item in case.grade.match.omitted if states(note.full_text, item.sought)), None)
    if not subject or not item or states(note.full_text, subject):
        return None
    text = note.entity or note.text
    others = [
        other for other in lexicon(case.trajectory).mentions(text, typos=False) if not is_denied(text, other.start)
    ]
    return (f"files {item.text} under {others[0].name}, not {subject}", item) if others else None


def _retrieval(case: Case) -> Stage | None:
    evidence, omitted = case.evidence, case.grade.match.omitted
    unseen = [item for item in omitted if case.saw(item) is False]
    # An item that no turn states can't have been retrieved: the gold is at fault, or has to be inferred.
    unstated = {check.item for check in evidence.gold_checks if not check.stated_in}
    unseen = [item for item in unseen if item not in unstated]
    if unseen:
        missed = sorted({index for item in unseen for index in _holding(case, item)} - set(case.retrieved))
        tail = f": {case.named(missed)} {'was' if len(missed) == 1 else 'were'} not retrieved" if missed else ""
        return Stage(
            "retrieval",
            f"{_names(unseen)} {'is' if len(unseen) == 1 else 'are'} not in what the reader saw{tail}.",
            case.ids(missed),
        )
    if not case.saw_raw_turns or (
        evidence.asks_value and all(_value_reached_reader(case, item) for item in evidence.gold)
    ):
        return None
    needed = [index for item in omitted for index in evidence.support(item)] or evidence.supporting
    missed = [index for index in needed if index not in case.retrieved] or [
        index for index in evidence.supporting if index not in case.retrieved
    ]
    if not missed:
        return None
    if evidence.subject and case.trajectory.turns:
        return Stage(
            "retrieval",
            f"No retrieved turn gives {_names(list(evidence.gold))} for {evidence.subject}; {case.named(missed)} does.",
            case.ids(missed),
        )
    return Stage("retrieval", f"The reader was not given supporting {case.named(missed)}.", case.ids(missed))


def _holding(case: Case, item: Item) -> list[int]:
    """The supporting turns that state an item. Without the turns, the run's own notes on them can tell which."""
    support = case.evidence.support(item)
    noted = (index for index in support if any(states(note.full_text, item.sought) for note in case.notes_on([index])))
    return case.evidence.stating(item) or list(noted) or support


def _value_reached_reader(case: Case, item: Item) -> bool:
    turns, subject = case.trajectory.turns, case.evidence.subject
    if not turns:
        return False
    about = [index for index in case.retrieved if index in case.evidence.supporting or subject in turns[index].entities]
    return any(states(turns[index].text, item.sought) for index in about)


def _reader(case: Case) -> Stage:
    evidence = case.evidence
    if case.prediction.snippets:
        return _with_notes(case)
    if not case.saw_raw_turns:
        return Stage(
            "unknown", "The run doesn't record what it retrieved. Add turn_ids or memory_snippets to find the stage."
        )
    if not evidence.supporting:
        return Stage(
            "unknown", "The question cites no known turn, so there is no telling whether its evidence was retrieved."
        )
    if unstated := [item for item in case.grade.match.omitted if case.saw(item) is False]:
        return Stage("unknown", f"No turn states {_names(unstated)}: the gold may be wrong, or has to be inferred.")
    given = [index for index in evidence.supporting if index in case.retrieved]
    given = given or [
        index
        for index in case.retrieved
        if any(states(case.trajectory.turns[index].text, item.sought) for item in evidence.gold)
    ]
    quote = next(
        (passage(note.text, [item.sought]) for item in case.grade.match.omitted for note in case.seen_with(item)), ""
    )
    return Stage(
        "reader", f"The reader was given the support it needed, in {case.named(given)}.", case.ids(given), quote
    )


def _with_notes(case: Case) -> Stage:
    """Notes that name an item may still say the wrong thing about it, and no rule can read that."""
    seen = {
        "the gold": any(map(case.saw, case.grade.match.gold)),
        "the wrong item": any(map(case.saw, case.grade.match.extra)),
    }
    mentioned = " and ".join(name for name, there in seen.items() if there) or "neither the gold nor the wrong item"
    missed = [index for index in case.evidence.supporting if index not in case.retrieved] if case.retrieved else []
    if missed:
        message = (
            f"The reader's notes mention {mentioned}, but none is on supporting {case.named(missed)}: "
            "retrieval may be at fault."
        )
        return Stage("unknown", message, case.ids(missed))
    return Stage("unknown", f"The reader's notes mention {mentioned}, so either they or the reader may be at fault.")


def _names(items: list[Item]) -> str:
    names = list(dict.fromkeys(shorten(item.text, 60) for item in items))
    return listed(names if len(names) <= 3 else [*names[:2], f"{len(names) - 2} more gold items"])
