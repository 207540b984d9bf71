"""What the words around a candidate say about it.

The patterns read lower-case text without markup, in which § is a candidate and @ and ¤ are other names.
"""

import re


def _touching(cue: str) -> re.Pattern[str]:
    """A cue that only fillers part from the end of the text, where the candidate stands."""
    return re.compile(f"(?:{cue}){_FILLERS}")


_FILLERS = (
    r":?(?: (?:the|an?|at|in|on|of|to|with|for|as|by|then|thus|therefore|however|called|named|about|around|roughly"
    r"|just|still|indeed|most|\w+ly|both|either|stay|staying|visit|visiting|hotels?|restaurants?|attractions?"
    r"|options?|one|earlier|previous|original|initial|first|choice|pick|@|¤)(?![\w']))* ?$"
)
_IS = r"(?:\b(?:is|was|are|were|be|been|being|remains?|became)|'s|'re)"
_CHOOSE = (
    r"(?:chose|choos|choice|pick|select|book|reserv|settl|decid|decision|went (?:with|for)|go(?:ing)? with|opt(?:ed"
    r"|s)|took|confirm|winner|ended up|landed on|arrived? at|locked|commit|agreed|prefer|stuck with|kept|finali[sz])"
)
_DROP = (
    r"(?:reject|drop|rul\w+ out|discard|abandon|declin|pass\w* (?:on|over|up)|turn\w* down|cancel|skip|replac"
    r"|supersed|overr[iu]|g[ai]v\w+ up|dismiss|scrap|eliminat|exclud|set aside|lost|los(?:es|ing)|withdr|overturn"
    r"|revers|revok|remov|ditch|swapped|avoid|ignor|fell through|left out|leav\w+ out|omit|disregard|outdated"
    r"|obsolete|wrong|incorrect|irrelevant|unrelated|runner-up|distract|red herring|trap\b|mistake)"
)

# Between candidates.
BOUNDARY = re.compile(
    r"[,;()\[\]|—–→]|:(?!\d)| -+>? |(?<![\w-])(?:but|because|since|(?:al|even )?though|while|whereas|after|before"
    r"|which|who|whose|where|when|until|unless|so|then|however|yet|and|given|as(?= (?:the user|it|they|you|that"
    r"|stated|mentioned|noted)\b| $))\b"
)
JOINT = re.compile(
    r"(?: (?:report|study|article|paper|data|analysis|stars?|dollars|usd|per \w+|out of \d+)|/\d+)?"
    rf"(?: ?\((?![^()]*\b(?:not\b|{_DROP}|day\b|breakfast|lunch|dinner|hotel\)|attraction\)|stay\)))[^()]*\))?"
    r" ?(?:[,;/&+] ?|\(?\d[.)] )*"
    r"(?:(?:and/or|and|or|nor|plus|as well as|along with|together with|alongside|followed by)\b,? ?)?"
    r"(?:(?:also|possibly|maybe|perhaps|else|an?|at)\b,? ?)*"
)
RANGE = re.compile(r" ?(?:[-–]|to) ?")
AMONG = re.compile(r"\b(?:between|of|among) $")
VERB_FOLLOWS = re.compile(
    r" (?:\w+ly |also |only )?(?:(?P<singular>is|was|has|does|costs|seems|fits|won|wins)|were|are|have|had|got"
    r"|came|did|can|could|should|would|will|may|might|[a-z]+ed)(?:n't)?\b"
)

# Before the candidate.
DENIES = re.compile(
    r"(?:\b(?<!if )(?:not|never|neither|nor|no longer|cannot|unable)\b|n't\b)(?! (?:only|just|mistaken|wrong"
    r"|\S* ?(?:sure|certain)(?! (?:if|whether))))|\b(?:(?:unclear|unsure|unknown) (?:if|whether)"
    r"|no (?!doubt)(?:\w+ ){1,2}(?:for|of|that|about)\b|confus|mistak(?:e|ing) |mix\w* (?:it )?up|thinking of|tempt"
    r"|(?:might|may|would) (?:think|expect|assume)|(?:many|some|you) (?:would|might|may) (?:guess|say))|[❌✗]"
    r"|\b(?:instead of|(?<!none other )than|versus|vs\.?|unlike|except|apart from|aside from|in place of|opposed to"
    r"|compared (?:to|with)|contrast (?:to|with)|ahead of|beat(?:s|ing)?(?: out)?|edg\w+ out|near|next to|close to"
    r"|opposite|(?:different|distinct|separate|far|away|walk|across) from|similar to|without|nothing to do with"
    rf"|inconsistent with)(?: \w+ing)?{_FILLERS}"
)
DROPS = _touching(
    rf"\b(?:{_DROP}\w*+(?! (?:it |that |this |them |¤ )?(?:by|with|for|in favou?r)\b)(?: \w+){{0,3}}?|against|over"
    r"|(?:switch|chang|mov|upgrad|revis|updat|up|down)\w* (?:\w+ ){0,3}from)"
)
EXCLUDES = re.compile(r"\b(?:not (?:chosen|selected|used|included|picked)|excluded|left out|omitted)\W*$")
ANSWERS = _touching(
    r"\b(?:answers?|conclusion|verdict|result|dr|bottom line|in summary|in short|(?:correct|right) \w+)\b"
    r"(?: [^\s§]+){0,6}?(?::| (?:is|are|would be|should be|must be|has to be)\b)|\bconclude(?: that)?"
    r"|\bfinal(?: \w+)?:"
)
CHOOSES = re.compile(rf"\b{_CHOOSE}")
FINALLY = re.compile(r"\b(?:final|ultimate|in the end|eventual|latest|last\b|current|most recent|now\b|definitive)")
STATES = _touching(
    rf"{_IS}|[:=]|\b(?:costs?|priced|rated|rating|price|said|says?|quoted|gives|gave|comes|leaves|refers|means"
    r"|points?|indicates?|shows?)"
)
REVISES = _touching(
    r"\b(?:(?:switch|chang|mov|updat|revis|upgrad|correct|shift|revert|swap|went back|return)\w*\b.*\b(?:to|for)"
    r"|(?:replac|supersed|overrid)\w*\b.*\b(?:by|with)|in favou?r of|should (?:be|have been))"
)
MOVES_TO = re.compile(r"(?:from § to|§(?: \([^()]*\))? ?(?:→|-+>|=>)) ?$")
LATER = re.compile(r"\b(?:then|later|afterwards?|subsequently|instead|but|however|until|before)\b")
HEDGES = _touching(
    r"\b(?:(?:could|might|may|can)(?: (?!not)\w+){0,3} (?:be|been|chosen|picked|selected|mean)"
    r"|(?:or|maybe|perhaps|possibly|alternatively|otherwise|if not|failing that)\b"
    r"(?: (?:it|that|the answer|they|the user|else)\b)?(?:'s| is| was| chose)?"
    r"|(?:(?<!not )possib\w+|(?:second|other|another|next) (?:best )?(?:guess|answer|candidate)|alternative answer"
    r"|^alternative:|torn|(?:\w+n't|cannot) (?:rule out|(?:decide|choose) between)|chance)[^§]*"
    r"|unless it(?:'s| is| was)|less likely|so (?:is|does|could)|(?:it|answer)(?:'s| is) also)"
)
CORRECTS = re.compile(
    r"(?:^|[,;:—–(.…-] ?)(?:(?:oh|hmm+|no|but|or),? )*(?:wait|actually|in fact|correction|i meant?|scratch that|sorry"
    r"|oops|my (?:mistake|bad)|on (?:second thought|reflection|closer)|rather(?! than)|make that|let me (?:correct"
    r"|reconsider)|that's (?:wrong|not right)|i was wrong|apologies|no(?=[,.!—–:]| -))\b|\b(?:(?:it's|it is|it was"
    r"|but(?: \w+){1,3}) actually|i misread|i misspoke)\b"
)
CONCLUDES = re.compile(
    r"\W*(?:so|thus|therefore|hence|overall|in (?:conclusion|summary|short)|to (?:sum|conclude)"
    r"|(?:that|this|which) (?:leaves|means|makes)|putting|all in all|all things)\b"
)
ONLY_ADVERBS = re.compile(r"(?:(?:\w+ly|the|so|yes|maybe|perhaps|just|still|most|then|only|hmm+)\b\W*)*|\W*|\w+: ")
QUESTION = re.compile(
    r"\W*(?:§|(?:is|was|are|were|did|do|does|would|could|should|shall|can|what|which|how|want|or)\b).*\?\W*$"
)
REMARK_LABEL = re.compile(r"\b(?:thought|reason\w*|explanation|rationale|notes?|sources?): ")
CONCEDES = re.compile(r"(?:because|since|(?:al|even )?though|whereas|despite)\b")
SUBORDINATE = re.compile(r"(?:while|after|when|unless|as|if|given|having|whether)\b")
WHEREABOUTS = re.compile(r"\b(?:in|of|from|by|(?:is|trip|visit|travel\w*|according) to) $")
AS_SAID = re.compile(r"\bas (?:\w+ ){0,2}(?:mention|discuss|not|stat|sai)e?d(?: earlier| previously)?")
RELATES = re.compile(r"(?:which|who|whose|where|with)\b")
REMARKS = re.compile(
    r"\W*(?:(?:additional|side|some|my|brief) )?(?:reason|explanation|rationale|why\b|note|analysis|background"
    r"|context:|step \d|thought|timeline|history|fyi|btw|by the way|sources?:|references|caveat|p\.?s\b)"
)

# Anywhere in its clause.
PAST = re.compile(
    r"\b(?:initial|first(?! day| guess)|original|earlier|early|previous|former|prior\b|at one point|briefly|old\b"
    r"|for a while|had been|tentativ|temporar|almost|nearly|would have|started out|began with|at the (?:start|begin)"
    r"|leaning|leaned|was going to)"
)
MENTIONS = re.compile(
    r"\b(?:consider|discuss|propos|mention|suggest|rais|option|candidate|alternative|contender|compar|inquir|floated"
    r"|look\w* (?:at|into)|ask\w* about|c[ao]mes? (?:up|down)|br(?:ought|ings) up|weigh|shortlist|on the table"
    r"|appear(?:s|ed)? (?:in|at|only)|shows? up|between|out of §|among|recommend|others?\b|meanwhile|similar"
    r"|talk\w* about|including|such as|for (?:reference|context)|(?:by|in) contrast)"
)
ADDS = re.compile(
    r"\b(?:addition|another|plus|second|third|other|along|and|then|later|next|lastly).*§|\b(?:also|too|as well)\b"
)
ELSEWHERE = re.compile(
    r"\b(?:(?:another|different|other|separate|previous|following) "
    r"(?:day|night|meal|slot|side|part|context|purpose|place|venue|question|discussion|matter|topic|heading)|elsewhere"
    r"|by (?:the|their|its) oppo)|^(?:\w+ )?(?:the|their|its) (?:opponents?|opposition|opposing)\b"
)

# After it.
IS_DENIED = re.compile(
    r"(?:(?: \w+){0,3}? (?:not|never|no longer)\b|(?: \w+){0,2}? \w+n't\b)"
    r"(?! only| just)(?!.*\b(?:chang|replac|revis|overr))|\? no\b"
    r"| (?:is|was|are|were) (?:excluded|left out|omitted)"
)
IS_DROPPED = re.compile(
    r"(?: (?:is|was|were|are|got|has|had|have|been|being|having|then|later|soon|also|just|the|an?|\w+ly))+"
    rf" (?:{_DROP}|too \w|out\b(?! of))|(?: is| was) (?:an? )?(?:\w+ )?(?:mix-up|error)"
    rf"| (?!replac|supersed|overr){_DROP}\w*\W*$"
)
TAGGED_OUT = re.compile(
    r"^\W*(?:(?:which|that|but|and|though|it|this|one|they|the|an?|user|was|were|is|later|then|considered"
    rf"|discussed|proposed|\w+ly),? )*(?:(?!replacing|supersed(?:es|ing)){_DROP}\w*\b(?! (?:the|an?|their)\b)"
    rf"|not (?:\w+ )?(?:{_CHOOSE}|used|final)|never (?:{_CHOOSE}|used)|no longer|no match|decided against it)"
    r"|^\W*no\W*$|[❌✗]"
)
IS_ANSWER = re.compile(r" (?:is|are|would be) (?:(?:\w+ ){1,2}answer|correct\b)")
IS_CHOSEN = re.compile(
    rf"(?:{_IS}|\b(?:got|has|ended up))(?: \w+ly)?"
    r"(?: (?:the|their|your|my|user's|what|where|you|they|user|final|correct|right|best))*"
    rf" (?:{_CHOOSE}|one\b|it\b|right\b)|^ (?:won|wins|stands|it is)\b"
)
TAGGED_IN = re.compile(rf"^\W*(?:(?:the|was|is|\w+ly) )*(?:{_CHOOSE}|final|yes\b)|[✅✓✔]")
TAGGED_FINAL = re.compile(r"\W*(?:(?:which|that|this) (?:is|was) (?:the|their) )?(?:final|latest|most recent)")
IS_POSSIBLE = re.compile(
    r" (?:is|was|are|seems|remains)(?: (?:also|equally|just as|as|an?|another|still))* "
    r"(?:possib|plausible|close second|likely\W*$)"
    r"| (?:could|might|may)(?: also| well)? (?:be|fit|work)(?: (?:right|correct|the|it|too)\b|\W*$)"
    r"| (?:would|could|might|may) also (?:be|fit|work)| as (?:a|an|the) (?:\w+ )?(?:possib|guess|fallback)"
)
RETRACTS = re.compile(
    r"\W*(?:hmm+\W*)?(?:but|though|although|yet)\b(?! i\b| i'| (?:it's |it is )?not (?:\S+ )?(?:sure|certain))"
    r"[^,;]*(?:\bnot\b|n't\b|\bnever\b|\bonly\b)"
)
