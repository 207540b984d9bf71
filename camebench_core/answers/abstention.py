"""Whether an answer declines to answer."""

import re

from camebench_core.model import Question
from camebench_core.text.item_search import states
from camebench_core.text.sentences import sentences
from camebench_core.text.words import fold

_ENDS = 400
"""Of a long reply, this much of each end is read. A remark on the way is no abstention."""
_SOURCE = (
    r"(?:contexts?|conversations?|memor(?:y|ies)|histor(?:y|ies)|notes?|dialogue|transcripts?|records?|texts?|chats?"
    r"|passages?|excerpts?|snippets?|sessions?|information|data|documents?|logs?|turns|messages)"
)
_FACTS = r"(?:information|info|details?|data|mentions?|records?|references?|memory|memories|indication|evidence|answer)"
_NOT = r"(?:\bnot|n't|\bnever|\bcannot|\bunable to|\bfails? to|\bimpossible to|\bno way (?:to|of))"
_ADVERB = r"(?:\w+ly |seem to |appear to |able to |possible to |be |been |ever |even ){0,3}"
_LACKS = re.compile(
    rf"\b{_SOURCE}\b[^,;]{{0,40}}?(?:{_NOT} {_ADVERB}(?:say|state|provide|contain|include|give|show|tell|indicate|cover"
    r"|have|hold|offer|list|name|address|reveal|identify|discuss|record|note|describe|confirm|support|make)"
    r"|\b(?:is|are) silent|\blacks?\b|\b(?:says?|contains?|has|have|holds?) nothing|\b(?:is|are) insufficient)"
    rf"|{_NOT} {_ADVERB}(?:mention|specif(?:y|ied)|provided|stated|recorded|documented|disclosed|indicated|discussed"
    r"|talked about|described|(?:believe|think) \w+ (?:is|was) (?:ever )?(?:mention|stat|discuss)"
    rf"|determin|ascertain|answer(?:able|ed)?\b|known\b|named in|enough {_FACTS}|enough context|sufficient"
    rf"|(?:given |found |available |included |present |listed |covered |appear |come up )?in (?:\w+ ){{0,3}}{_SOURCE}\b"
    rf"|(?:have|provide|give|find|see|contain|include) (?:\w+ ){{0,4}}{_FACTS}\b)"
    rf"|\b(?:i|we)(?:'m| am| do| did| can?| could| was| have| really| just| honestly|'m afraid i)* ?{_NOT} {_ADVERB}"
    r"(?:know|tell|say|recall|remember|find|see|locate|sure|certain|aware|provide|confirm|identify|help|have)"
    r"|\b(?:cannot|can't|unable to|impossible to|not possible to|no way to) (?:tell|say|know|find|provide|calculate)\b"
    r"|\byou (?:have|did)(?: not|n't) (?:tell|told|say|said|share)|\byou(?:'ve| have)? never (?:told|said|shared)"
    rf"|(?<!he had )\bno (?:[\w-]+,? ){{0,2}}(?:{_FACTS}\b|idea\b)|\bno (?:[\w'-]+ ){{1,6}}(?:mentioned|specified"
    r"|provided|stated"
    rf"|given|found|recorded)\b|\b(?:insufficient|lack(?:ing| of)?) (?:\w+ )?(?:{_FACTS}|context)\b|\bunanswerable"
    rf"|^it does(?: not|n't) say|\bhard to (?:say|tell)|\b(?:is not|isn't) something (?:\w+ ){{1,2}}{_SOURCE}"
    rf"|\b(?:nothing|none|nowhere|neither) (?:\w+ ){{0,3}}(?:in|of) (?:\w+ ){{0,3}}{_SOURCE}\b"
    r"|(?:\b(?:is|are|remains?)|'s) (?:unknown|unclear|unspecified|unavailable|not clear)\b"
    rf"|\b{_FACTS} (?:\w+ )?(?:not available|unavailable|missing|not found)"
    r"|^\W*(?:[ab]\) )?(?:n/a|unknown|unclear|unspecified|undetermined|unsure|none|null"
    r"|not (?:available|applicable|sure|found|given)|don'?t know|i dont know|idk)"
    r"(?:\W*$| ?[-(,;:]| (?:from|based|in the)\b)"
    r"|不知道|[无没]法(?:确定|回答)|[没未]有?提[到及]|没有(?:相关|足够的?)?信息"
)
_MAY_LACK = re.compile(
    r"n(?:o\b|ot|'t|ull|ever|one|owhere|either|/a)|un(?:[aksc]|det)|insuff|impossible|lack|fail|silent|missing|dont|idk"
    r"|hard to"
    r"|[不无没未]"
)
_UNDECIDED = re.compile(
    r"\bno (?:\w+ ){0,2}(?:decision|choice|confirmation|selection)|\bundecided"
    r"|\b(?:none|neither)(?: \w+){0,3} (?:was|were)\b"
    rf"|{_NOT} {_ADVERB}(?:ma[kd]e|reach\w*) (?:an? |any )(?:\w+ )?(?:decision|choice|selection)"
    rf"|(?<!user did )(?<!user does ){_NOT} {_ADVERB}"
    r"(?:indicat|say|stat|specif|give|make clear|record|name|show|clarif)"
)
_CLAUSE_BREAK = re.compile(r"[,;:] (?=but\b|however\b|(?:al)?though\b|so\b|yet\b)|; | - | (?=but\b)")
_COURTESY = re.compile(
    r"\W*(?:(?:i'm |i am )?sorry\W*$|(?:i apologi[sz]e|unfortunately|hmm+|well)\W*$|(?:so |but )?(?:if you|please"
    r"|let me|feel free|could you|can you|would you|do you|you (?:may|might|could)|i(?:'d| would) need|(?:i )?hope"
    r"|is there|(?:more|additional|further) \w+ (?:would|is|are)))"
)
_GUESS = re.compile(
    r"\b(?:likely|probably|presumably|possibly|perhaps|maybe|guess|infer(?:red)?|suggest(?:s|ing)|impl(?:y|ies|ying)"
    r"|seems|assume|estimate|i (?:think|believe)|i(?:'d| would) (?:say|go)|(?:could|might|may|must) (?:be|have)"
    r"|points? to|possible (?:answer|option)|conclude|indicat(?:es?|ing))\b"
)
_COMMENT = re.compile(rf"\b(?:only|closest|instead|it was \w+ who|mention\w*|discuss\w*|talk\w*|focus\w*|{_SOURCE})\b")
_BASED_ON = re.compile(rf"\b(?:based on|according to|from|given) (?:\w+ ){{0,3}}{_SOURCE}(?: \w+)?,")
_UNNAMED = re.compile(r"\b(?:specific|exact) (?:\w+ )?(?:name|title)")
SOFTENED = re.compile(r"\b(?:explicit|direct(?:ly)?\b|exact|precise|for (?:sure|certain)|sure\b|certain\b|outright)")
_NOTHING_ELSE = re.compile(
    r"\b(?:no|any)(?:\w+| \w+)? (?:other|further|additional|else|conflicting|contrary)\b|\bbeyond\b"
)
_CONCEDES = re.compile(r"\W*(?:although|though|while|even though|despite|since|because|as|given)\b")
_CONCLUDES = re.compile(r"\b(?:therefore|thus|hence|so|cannot|can't|unable|not possible|impossible)\b")
_YES_OR_NO = re.compile(r"\W*(?:yes|no|likely (?:yes|no|not)|probably(?: not)?)\s*[,.;!-]")
_ASKS_YES_OR_NO = re.compile(r"(?:is|are|was|were|do|does|did|has|have|had|would|will|can|could)\b")
_TOPIC_WORD = re.compile(r"\b(?!what|when|where|which|does|have|with|that|this|from|about|their|many)[a-z]{4,5}")


def abstains(answer: str, question: Question) -> bool:
    """A plain refusal, or a conclusion that the facts are lacking. A hedge that goes on to answer is an answer."""
    is_long = len(answer) > 3 * _ENDS
    text = fold(answer[-_ENDS:] if is_long else answer).strip()
    if not _MAY_LACK.search(text) or not _is_refusal(text, question, is_long):
        return False
    return question.expects_abstention or not (question.gold and states(answer, question.gold))


def declines(answer: str, question: Question) -> bool:
    """Abstains, and not merely because the gold itself reads like an abstention, as "Unknown" does."""
    return abstains(answer, question) and (question.expects_abstention or not abstains(question.gold or "", question))


def says_unknown(text: str) -> bool:
    """Whether a lower-case clause or sentence says that something isn't known, or that nothing was decided."""
    lacks = _MAY_LACK.search(text) and (_LACKS.search(text) or _UNDECIDED.search(text))
    return bool(lacks) and not _NOTHING_ELSE.search(text) and "contradict" not in text


def _is_refusal(text: str, question: Question, is_long: bool) -> bool:
    asked = fold(question.text)
    if _YES_OR_NO.match(text) and _ASKS_YES_OR_NO.match(asked):
        return False
    clauses = [
        clause
        for sentence in sentences(text)
        for clause in _CLAUSE_BREAK.split(sentence)
        if any(map(str.isalpha, clause)) and not _COURTESY.match(clause)
    ]
    lacking = [index for index, clause in enumerate(clauses) if _lacks(clause)]
    if not lacking:
        return False
    last, after = clauses[lacking[-1]], clauses[lacking[-1] + 1 :]
    refuses = bool(_CONCLUDES.search(last))
    if (after and is_long) or (lacking[0] and _NOTHING_ELSE.search(last)):
        return False
    if any(_GUESS.search(clause) for clause in after or ([] if refuses else clauses[-2:])):
        return False
    hedges = after and SOFTENED.search(last) and not refuses and not any("only" in clause for clause in after)
    if hedges or not all(map(_is_comment, after)):
        return False
    said = [clause for index, clause in enumerate(clauses) if index not in lacking and not _is_comment(clause)]
    if not said:
        return True
    if question.trap and any(states(clause, question.trap) for clause in said):
        return refuses
    # Something was said first. It was the answer, unless what is lacking is the very thing that was asked.
    return refuses or _is_about(last, asked) or bool(_UNNAMED.search(last))


def _lacks(clause: str) -> bool:
    """In "Although it isn't stated, she sails", the lack is only conceded and an answer follows."""
    hit = _MAY_LACK.search(clause) and _LACKS.search(clause)
    if hit and _CONCEDES.match(clause):
        main = clause.find(", ", hit.end())
        return bool(_LACKS.search(clause, main)) if main >= 0 else "though" not in clause
    return bool(hit)


def _is_about(clause: str, asked: str) -> bool:
    topic = set(_TOPIC_WORD.findall(asked))
    return 2 * len(topic.intersection(_TOPIC_WORD.findall(clause))) >= len(topic)


def _is_comment(clause: str) -> bool:
    """Whether it speaks of what the conversation holds, and not of the answer."""
    return bool(_COMMENT.search(_BASED_ON.sub("", clause)))
