"""Which of the things that a reply names it gives as its answer."""

from collections import Counter

from camebench_core.answers.prose.asked import Asked
from camebench_core.answers.prose.candidates import Offered
from camebench_core.answers.prose.offers import Offer
from camebench_core.answers.prose.vocabulary import words_of
from camebench_core.text.plans import ATTRACTION

WHOLE_PLAN = 3
"""This many slots make a plan, and not a remark on one."""


def chosen(offers: list[Offer], asked: Asked) -> list[tuple[str, Offer]]:
    """The offers that make up the answer, each with its slot in a plan."""
    standing = [offer for offer in offers if not offer.stance.is_ruled_out]
    if any(offer.is_known and not offer.stance.is_aside for offer in standing) or asked.is_plan:
        standing = [offer for offer in standing if _is_credible(offer) or offer.opens_reply]
    fitting = [offer._replace(candidates=own) for offer in standing if (own := _fitting(offer))]
    if not all(offer.stance.is_aside for offer in fitting) or all(offer.stance.is_aside for offer in standing):
        standing = fitting
    slotted = [offer for offer in standing if offer.stance.slots]
    if not slotted:
        return [("", offer) for offer in _answer(standing, many=asked.wants_many or asked.is_plan)]
    sizes = Counter(offer.statement for offer in slotted)
    summing_up = [offer for offer in slotted if offer.stance.concludes and sizes[offer.statement] >= WHOLE_PLAN]
    if summing_up:
        slotted = [offer for offer in slotted if offer.statement.start >= summing_up[-1].statement.start]
    if not all(offer.stance.is_aside for offer in slotted):  # another day's, or an earlier plan's, fills no gap
        slotted = [offer for offer in slotted if offer.stance.firmness > -3.5]
    found = [
        (slot, offer)
        for slot in dict.fromkeys(slot for offer in slotted for slot in offer.stance.slots)
        for offer in _answer([each for each in slotted if slot in each.stance.slots], many=slot == ATTRACTION)
    ]
    return sorted(found, key=lambda pair: pair[1].candidates[0].start)


def _fitting(offer: Offer) -> list[Offered]:
    return [candidate for candidate in offer.candidates if not candidate.is_misfit]


def _is_credible(offer: Offer) -> bool:
    """Capitals alone don't make an answer: a name that the trajectory lacks must stand where one would."""
    stance = offer.stance
    if offer.is_known or len(offer.candidates) > 1 or stance.slots or (stance.is_head and offer.statement.block >= 0):
        return True
    return (
        stance.firmness > 0 or stance.is_asserted or stance.is_hedged or stance.echoes or stance.adds or offer.corrects
    )


def _answer(offers: list[Offer], *, many: bool) -> list[Offer]:
    """The firmest offer since the last correction, and those that go with it."""
    for index in reversed(range(1, len(offers))):
        stance = offers[index].stance
        if offers[index].corrects and not (stance.is_aside or stance.is_hedged or (many and stance.adds)):
            offers = offers[index:]
            break
    if len(offers) < 2:
        return offers
    opening = next((offer for offer in offers if not offer.stance.is_aside), None)

    def rank(index: int) -> tuple[float, int]:
        """Most replies open with their answer. Of two conclusions or changes of mind, the later holds."""
        offer, stance = offers[index], offers[index].stance
        is_last_word = stance.concludes or stance.revises
        leads = stance.firmness > 0 or offer.opens_reply
        opens = (2 if leads else 0.5) * (offer is opening and not is_last_word and not stance.is_hedged)
        surplus = len(offer.candidates) > 1 and not many
        return stance.firmness + opens - _strangeness(offer) - surplus, index if is_last_word else -index

    best = max(range(len(offers)), key=rank)
    return [
        offer
        for index, offer in enumerate(offers)
        if index == best or _joins(offer, offers[best], is_later=index > best, many=many)
    ]


def _strangeness(offer: Offer) -> float:
    """Capitals may be a title or a town, and a whole number may be a count."""
    if offer.is_known:
        return 3 * offer.is_count
    if offer.statement.kind == "heading" or (offer.stance.is_whereabouts and not offer.stance.is_asserted):
        return 7.5
    return 0 if offer.stance.is_asserted else 1.5


def _joins(offer: Offer, best: Offer, *, is_later: bool, many: bool) -> bool:
    """Whether it is a second candidate, a neighbour in the same list, or an addition to a list."""
    own, other = offer.stance, best.stance
    together = offer.statement is best.statement
    if own.is_aside and not (other.is_aside and own.firmness >= other.firmness - 1):
        return False
    if own.is_hedged or other.is_hedged:
        return is_later or other.is_hedged or (together and not other.is_asserted)
    blocks = (offer.statement.block, best.statement.block)
    if min(blocks) >= 0 and (many or blocks[0] == blocks[1]) and (is_later or own.concludes or not other.concludes):
        is_outranked = other.is_asserted and own.firmness < other.firmness - 1 and not own.echoes
        return not is_outranked and (offer.is_known or own.is_head == other.is_head)
    if not is_later and (other.concludes or (other.revises and not own.echoes)):
        return False
    if (
        not is_later
        and not together
        and other.firmness > own.firmness
        and not (other.adds or other.echoes or other.revises)
    ):
        return False
    frame = set(words_of(own.frame))
    if (own.frame == other.frame and own.firmness >= other.firmness - 1) or (
        own.is_declared and other.is_declared and is_later and blocks[0] < 0
    ):
        return offer.is_known or bool(frame) or together
    if frame and frame <= {"and", "also", "too", "plus"}:
        return True
    if not many:
        return False
    if other.is_declared:
        return own.adds and (own.echoes or own.is_asserted)
    if own.adds or own.echoes:
        return True
    if other.is_asserted or own.is_asserted:
        return own.firmness >= other.firmness
    return together and offer.is_known and bool(words_of(own.setting.left))
