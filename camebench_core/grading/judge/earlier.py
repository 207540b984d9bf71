"""What release 1.0 asked a judge. Its verdicts are stored under a hash of that, and can be found in no other way.

It split the whole reply, with the splitter that now gets only terse answers, and it sent the prompts that `ItemLists`
and `FreeText` still send. Before one of those changes, its present form must be copied here.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from camebench_core.answers.free_text import FreeText
from camebench_core.answers.item_lists import ItemLists
from camebench_core.answers.items import answer_items, gold_items
from camebench_core.answers.matching import paired
from camebench_core.caching import derived
from camebench_core.grading.judge.prompts import JudgeRequest, gradable
from camebench_core.model import Question, Trajectory
from camebench_core.runs.run import QuestionKey, Run
from camebench_core.scoring import Item, Match, WholeMatch
from camebench_core.text.finding import states
from camebench_core.text.words import fold

_LISTS, _WHOLE = ItemLists(), FreeText()
_ABSTENTION = re.compile(
    r"\W*(?:[ab]\) )?(?:(?:sorry|unfortunately|answer)\W+)?(?:(?:the |this )?question (?:is )?)?"
    r"(?:(?:not |un)answerable|cannot be answered|i (?:do not|don'?t) know|not mentioned|no information available"
    r"|not enough information|(?:i )?(?:cannot|can'?t) (?:answer|determine|tell)|(?:n/a|unknown|none|not "
    r"available)\W*$)"
    r"(?![^.]*\bbut\b)"
)
_SAYS_NOT_KNOWN = re.compile(
    r"\b(?:no (?:\w+ )?(?:information|mention|record)|not (?:\w+ )?(?:mentioned|specified|provided|stated|enough)"
    r"|(?:not|n't) (?:\w+ )?(?:mention|specify|know|have (?:any|enough|that) information)|never mentioned"
    r"|(?:cannot|can't|unable to) (?:be )?(?:determine|answer)|insufficient information|nothing in the "
    r"(?:conversation|context))"
)


@derived
def earlier_askings(run: Run) -> tuple[Mapping[QuestionKey, JudgeRequest], ...]:
    """The ways in which the run may have been put to a judge, the likeliest first."""
    return tuple(
        {
            answer.key: _asking(trajectory.question[answer.question.id], answer.text or "", trajectory)
            for answer in gradable(run)
            for trajectory in [trajectories[answer.trajectory.id]]
        }
        for trajectories in _readings(run)
    )


def _readings(run: Run) -> Iterator[Mapping[str, Trajectory]]:
    """Without its benchmark, a run's own fields say whether it holds lists, and 1.0 knew fewer of them."""
    yield run.trajectories
    if not any(trajectory.turns for trajectory in run.trajectories.values()):
        yield {
            name: replace(trajectory, questions=tuple(map(_read_otherwise, trajectory.questions)))
            for name, trajectory in run.trajectories.items()
        }


def _read_otherwise(question: Question) -> Question:
    return replace(question, rules=_WHOLE if question.listed_gold else _LISTS)


def _asking(question: Question, reply: str, trajectory: Trajectory) -> JudgeRequest:
    rules: ItemLists | FreeText
    if isinstance(question.rules, ItemLists):
        rules, match = _LISTS, _match(question, reply, trajectory)
        abstained = not match.answer and _abstains(reply, question) if match.gold else _declines(reply, question)
        prompt = _LISTS.prompt(question, reply, match)
    else:
        rules, match = _WHOLE, WholeMatch((Item(question.gold),) if question.gold else (), (Item(reply),), ())
        abstained = _declines(reply, question)
        prompt = _WHOLE.prompt(question, reply, match)
    if not reply.strip() or (abstained and len(reply) < 80):
        return JudgeRequest(rules, match, rules.flat_score(float(abstained and question.expects_abstention)))
    return JudgeRequest(rules, match, prompt)


def _match(question: Question, reply: str, trajectory: Trajectory) -> Match:
    gold = gold_items(question, trajectory)
    match = paired(gold, answer_items(reply, gold, trajectory))
    refused = not match.pairs and not any(item.name for item in match.answer) and _abstains(reply, question)
    return replace(match, answer=()) if refused else match


def _abstains(reply: str, question: Question) -> bool:
    text = fold(reply).strip()
    if len(text) < 300 and _ABSTENTION.match(text):
        return True
    sentences = re.split(r"(?<=[.!?])\s+|\n+", text)
    opens_and_stays = len(text) < 600 and not re.search(r"\b(?:however|but|likely|probably)\b", text)
    for sentence in (sentences[-1], *sentences[:opens_and_stays]):
        if lacking := _SAYS_NOT_KNOWN.search(sentence):
            before = sentence[: lacking.start()]
            if not re.search(r"\b(?:al)?though\b", before) and not (question.trap and states(before, question.trap)):
                return question.expects_abstention or not (question.gold and states(reply, question.gold))
    return False


def _declines(reply: str, question: Question) -> bool:
    gold_abstains = not question.expects_abstention and _abstains(question.gold or "", question)
    return not gold_abstains and _abstains(reply, question)
