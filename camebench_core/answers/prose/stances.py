"""How firmly a statement puts each run of candidates forward."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from camebench_core.answers.prose import cues
from camebench_core.answers.prose.asked import Asked, subjects_in
from camebench_core.answers.prose.settings import ASKED_NAME, CANDIDATE, OTHER_NAME, Setting, settings
from camebench_core.answers.prose.slots import Slots, slots_of
from camebench_core.answers.prose.vocabulary import words_of

_MARKUP = str.maketrans("", "", '*_`"#')
_BOLD = re.compile(r"(?:\*\*|__)(?:the )?§")
_STRUCK = re.compile(r"~~([^~]*)~~")
_QUALIFIES = re.compile(r"\W*(?:(?:but|though|only|for|on|day)\b|(?:\S+ ){0,3}\S*$)")


class Layout(NamedTuple):
    """What a statement's place in the reply says."""

    kind: str
    intro: str
    columns: tuple[str, ...]
    opens: bool
    """No candidate stands before it."""


@lru_cache(maxsize=4096)
def stances(masked: str, layout: Layout, asked: Asked) -> tuple["Stance", ...]:
    """A model repeats its wordings from question to question, so they are read once."""
    bold = {masked.count(CANDIDATE, 0, hit.end()) - 1 for hit in _BOLD.finditer(masked)}
    text = " ".join(_STRUCK.sub(r"not \1;", masked).translate(_MARKUP).split()).replace("the §", "§")
    runs = list(settings(text, ranges=asked.wants_value))
    columns = ["".join(layout.columns[run.opening.count("|") :][:1]) for run in runs]
    slots = slots_of(runs, layout.intro, columns) if asked.is_plan else [()] * len(runs)
    return tuple(
        Stance(run, text, layout, f"{layout.intro} {column}".strip(), asked, run.members[0] in bold, own)
        for run, column, own in zip(runs, columns, slots, strict=True)
    )


@dataclass(frozen=True)
class Stance:
    setting: Setting
    statement: str
    layout: Layout
    intro: str
    """With its column's header."""
    asked: Asked
    is_bold: bool
    slots: Slots

    @cached_property
    def firmness(self) -> float:
        """Only words that touch a candidate speak for it, while any in its clause may speak against it."""
        left, front = self.setting.left, self.setting.front
        moves_on = self.revises or (self._is_chosen and bool(cues.LATER.search(f"{front} {left}")))
        support = (
            8 * self._is_answer
            + 4 * self._is_bare
            + 3.5 * (moves_on and not self._all_count)
            + 3 * self._sums_up
            + 2 * self._is_chosen
            + 2.5 * self._is_final
            + (self._is_stated + self.is_bold + (ASKED_NAME in self._owner) - self.is_hedged)
        )
        return support - self._doubt

    @cached_property
    def is_ruled_out(self) -> bool:
        if self.is_hedged:
            return False
        left, right = self.setting.left, self.setting.right
        is_denied = cues.DENIES.search(left) or cues.IS_DENIED.match(right) or cues.EXCLUDES.search(self.intro)
        return bool(is_denied) or (self._is_dropped and not self._all_count)

    @property
    def is_aside(self) -> bool:
        """Named in a reason, as an earlier state, or for something else than was asked."""
        return self._doubt > 0

    @property
    def is_asserted(self) -> bool:
        return self._is_chosen or self._is_final or self.revises or self.concludes

    @property
    def is_declared(self) -> bool:
        """Given alone or called the answer, so that what else the reply names is commentary."""
        return self._is_answer or self._is_bare or (self._is_listed and self.is_head)

    @property
    def concludes(self) -> bool:
        return self._is_answer or self._sums_up

    @cached_property
    def is_hedged(self) -> bool:
        return bool(cues.HEDGES.search(self._lead) or cues.IS_POSSIBLE.match(self.setting.right))

    @cached_property
    def revises(self) -> bool:
        return bool(cues.REVISES.search(self.setting.left) or cues.MOVES_TO.search(self.setting.opening[-40:]))

    @cached_property
    def corrects(self) -> bool:
        moves = cues.MOVES_TO.search(self.setting.opening[-40:]) and not self._all_count
        return bool(moves or cues.CORRECTS.search(self.setting.before))

    @property
    def adds(self) -> bool:
        return bool(cues.ADDS.search(self._clause))

    @property
    def echoes(self) -> bool:
        """It uses the verb of a question about all that was ever discussed, chosen or used."""
        return self._has_echo and (self._is_listed or not self._is_dropped)

    @cached_property
    def is_head(self) -> bool:
        """It opens its statement."""
        return not self.setting.members[0] and not words_of(self.setting.left)

    @property
    def is_whereabouts(self) -> bool:
        return bool(cues.WHEREABOUTS.search(self.setting.left))

    @property
    def frame(self) -> str:
        return f"{self.setting.left}{CANDIDATE}{self.setting.right}"

    @cached_property
    def _lead(self) -> str:
        """The words that lead up to it. A list's items are introduced together."""
        lead = f"{self.intro if self.is_head else ''} {self.setting.front} {self.setting.left}"
        return " ".join(cues.AS_SAID.sub("", lead).replace(",", " ").split()) + " "

    @cached_property
    def _clause(self) -> str:
        return f"{self._lead}{CANDIDATE}{self.setting.right}"

    @property
    def _is_listed(self) -> bool:
        return self.layout.kind in ("line", "item", "row")

    @cached_property
    def _has_echo(self) -> bool:
        return bool(self.asked.echo and self.asked.echo.search(cues.AS_SAID.sub("", f"{self.intro} {self.statement}")))

    @property
    def _all_count(self) -> bool:
        """Whether what was dropped or replaced belongs to the answer too."""
        return self._has_echo or (self.asked.echo is not None and self._is_listed and self.is_head)

    @cached_property
    def _is_dropped(self) -> bool:
        _, opening, _, _, left, right, tail = self.setting
        return bool(
            cues.DROPS.search(self._lead if self.is_head else left)
            or cues.IS_DROPPED.match(right)
            or cues.TAGGED_OUT.search(tail)
            or (opening.endswith("§ to ") and "prefer" in opening)
        )

    @cached_property
    def _is_chosen(self) -> bool:
        right, tail = self.setting.right, self.setting.tail
        return bool(cues.CHOOSES.search(self._lead) or cues.IS_CHOSEN.search(right) or cues.TAGGED_IN.search(tail))

    @cached_property
    def _is_stated(self) -> bool:
        return bool(cues.STATES.search(self.setting.left))

    @cached_property
    def _is_answer(self) -> bool:
        return bool(cues.ANSWERS.search(self._lead) or cues.IS_ANSWER.match(self.setting.right))

    @cached_property
    def _is_final(self) -> bool:
        is_put_forward = self._is_chosen or self._is_stated or self.is_head or self.setting.left == "now "
        return bool(
            (is_put_forward and cues.FINALLY.search(self._clause)) or cues.TAGGED_FINAL.match(self.setting.tail)
        )

    @cached_property
    def _is_bare(self) -> bool:
        is_one_of_many = self._is_listed and (self.layout.kind != "line" or bool(self.intro))
        if self.setting.members[0] or is_one_of_many or self._is_in_brackets or words_of(self.setting.right):
            return False
        is_apposed = len(self.setting.members) > 1 and self.setting.front.startswith("there ")
        stands_alone = (self.layout.opens and not is_apposed) or not words_of(self.setting.tail)
        return stands_alone and bool(cues.ONLY_ADVERBS.fullmatch(self.setting.left))

    @cached_property
    def _sums_up(self) -> bool:
        opener = self.statement if not self.setting.members[0] else self._lead
        is_put_forward = self._is_chosen or self._is_stated or self._is_bare
        return self.frame == "so §" or (is_put_forward and bool(cues.CONCLUDES.match(opener)))

    @property
    def _is_in_brackets(self) -> bool:
        return self.setting.opening.count("(") > self.setting.opening.count(")")

    @cached_property
    def _about(self) -> str:
        """Its clause, and what qualifies it, as in "…, but for day 2"."""
        tail = self.setting.tail
        return self._clause + tail if _QUALIFIES.match(tail) and (not self._is_bare or "(" in tail) else self._clause

    @cached_property
    def _owner(self) -> str:
        """The text that says whose number it is."""
        wider = self.statement if self.layout.kind == "row" else f"{self.intro} {self.setting.opening}"
        return self._about if ASKED_NAME in self._about or OTHER_NAME in self._about else wider

    @cached_property
    def _doubt(self) -> int:
        is_first, tail = not self.setting.members[0], self.setting.tail
        is_past = not (self._all_count or self._is_final or self.revises or self._is_answer) and cues.PAST.search(
            self._clause
        )
        is_question = cues.QUESTION.match(self.statement)
        is_detail = self._is_listed and not is_first and self.asked.wants_name and not self.asked.is_plan
        is_detail = is_detail and not (self._has_echo and self._is_chosen)  # what was chosen was discussed too
        is_remark = (
            cues.REMARKS.match(self.intro) or cues.REMARKS.match(self.statement) or cues.REMARK_LABEL.search(self._lead)
        )
        return (
            6 * self._is_beside()
            + 4 * bool(is_past or (is_question and not self.is_hedged))
            + 3 * (not self.is_hedged and (self._is_subordinate() or (is_detail and not self.revises)))
            + 2 * self._is_mere_mention()
            + 2 * bool(is_remark and not self.concludes)
            + 2 * bool(cues.RETRACTS.match(tail) and not self._is_bare and not self._is_listed)
        )

    def _is_beside(self) -> bool:
        is_first = not self.setting.members[0]
        wider = subjects_in(f"{self.intro} {self.setting.before if is_first else ''}")
        is_anothers = OTHER_NAME in self._owner and ASKED_NAME not in self._owner
        subjects = wider | subjects_in(self._about)
        return is_anothers or self.asked.is_beside(subjects) or bool(cues.ELSEWHERE.search(self._about))

    def _is_subordinate(self) -> bool:
        if cues.CONCEDES.match(self.setting.left):
            return True
        is_attached = self.setting.members[0] and (self._is_in_brackets or cues.RELATES.match(self.setting.left))
        return not self._all_count and bool(is_attached or cues.SUBORDINATE.match(self.setting.left))

    def _is_mere_mention(self) -> bool:
        if self.is_asserted or self.is_hedged or self._all_count:
            return False
        return bool(cues.MENTIONS.search(self._clause))
