"""The words that suggest what a field is."""

import re
from functools import lru_cache

_WORDS = re.compile(r"[A-Z]+\d*(?![a-z])|[A-Z]?[^\W_A-Z]+")


@lru_cache(maxsize=8192)
def spaced(name: str) -> str:
    """`llmJudge.is_correct` as "llm judge is correct"."""
    return " ".join(_WORDS.findall(name)).lower()


def _any(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b")


QUESTION = _any(r"questions?|query|q|问题")
ID = _any(r"ids?|idx|index|uid|uuid|qid|key|no|nr|number")
TRAJECTORY = _any(r"traj\w*|conv|convo|conversation|dialog\w*|sample|user|item|group")
TYPE = _any(r"types?|qtype|categor\w+|cat|ability")
ANSWER = _any(r"answers?|ans|^a$|答案")
PREDICTION = _any(
    r"pred|preds|predict\w+|hyp|hypothes[ie]s|responses?|resp|reply|outputs?|generat\w+|completion|\w*回答"
)
SYSTEM_MADE = _any(r"model|system|sys|ai|llm|agent|assistant|bot|our|my|final|actual|given|got|gen|rag|candidate")
DRAFT = _any(r"raw|full|initial|draft|first|unparsed|cot|long")
GOLD = _any(r"gold\w*|truths?|groundtruth|gt|refs?|references?|expect\w*|targets?|ideal|oracle|solution|标准答案")
TRUE = _any(r"correct|true|right|standard|std|original|real|label")
TRAP = _any(r"adversarial|distractors?|options?|choices?|wrong|incorrect")
EVIDENCE = _any(r"evidences?|supporting|relevant|needles?|required|missing|missed|haystack")
JUDGE = _any(r"judg\w*|autoeval|grader|verdicts?|votes?|laaj")
GRADING = _any(r"eval\w*|grad(?:e|es|ed|ing)|correctness|assessment")
VERDICT = _any(r"correct|iscorrect|pass|passed|right|accura\w+|acc|j")
OUTCOME = _any(r"scores?|labels?|results?|outcome|reward|marks?|points|rating|decision|value|match|matched")
F1 = _any(r"f1|f 1|fscore|f1score")
LEXICAL = _any(
    r"em|exact|substr\w*|subem|contain\w*|includes|fuzzy|lexical|keywords?|string|regex|heuristic|rule|overlap"
    r"|bleu\w*|b1|rouge\w*|s?bert\w*|meteor|sim|similarity|cosine"
)
OTHER_MEASURE = _any(
    r"recall|precision|hits?|ndcg|mrr|rank|coverage|complete\w+|faithful\w*|relevan\w+|clarity|fluency|confidence"
    r"|distance|std|stdev|variance|(?:dis)?agree\w*|unanim\w+"
)
NEGATIVE = _any(r"not?|wrong|incorrect|mismatch\w*|hallucinat\w+|contradict\w*|mistaken?|differs?|omission")
STATUS = _any(
    r"success\w*|errors?|failed|fail|abs|abst\w+|refus\w+|(?:in)?valid|adversarial|(?:un)?answerable|has|use[sd]?"
    r"|cached?|skip\w*|truncated|done|completed?|finished|enabled?|saw|empty|retry|retries|attempts?|timeout|origin"
    r"|(?:judged|evaluated|graded|answered|parsed|called)$|ok|fallback"
)
RETRIEVAL = _any(r"retriev\w*|search\w*|recalled|ranked|reranked|top|topk|hits|found|selected|fetched")
CONTEXT = _any(
    r"contexts?|ctxs?|memor(?:y|ies)|mems?|snippets?|chunks?|passages?|docs?|documents?|notes|facts|episodes?"
    r"|sources|edges|nodes|observations|summaries|knowledge|excerpts?"
)
SESSION = _any(r"sessions?|sess|sids?|corpus")
TURN = _any(r"turns?|dia")
PROMPT = _any(r"prompts?|messages|instructions?|template|input|history")
REASON = _any(r"reason\w*|rationale|explanation|justification|thoughts?|thinking|analysis|feedback|comments?|why|trace")
ERROR = _any(r"errors?|err|exception|traceback")
COUNT = _any(r"num|n|counts?|total|len|length|size|words|chars|tokens?|toks?|k|seed|cost|usd|calls|steps?|rounds?")
TIME = _any(r"time|times|latency|duration|elapsed|seconds|secs?|ms|millis\w*|timing|took|date|timestamp|created|at")
SETTING = _any(
    r"system|method|model|reader|llm|engine|provider|backend|framework|retriever|embed\w+|rerank\w+|variant|mode"
    r"|strategy|prompt|config|condition|arm|approach|baseline|version|experiment|run|trial|repeat|seed|k|topk|cutoff"
    r"|temperature|budget|limit|depth|window|chunk|threshold|sheet|filter"
)
SETTINGS = _any(r"settings|config\w*|cfg|params|parameters|hyperparam\w+|args|options")
BARE = re.compile(r"text|content|value|message|data|items|list|results?|label|score|mean|avg|average|overall|\d+")
"""A name that says nothing without that of the object around it."""


@lru_cache(maxsize=8192)
def says(name: str, *patterns: re.Pattern[str]) -> bool:
    return any(pattern.search(spaced(name)) for pattern in patterns)


def names_a_trajectory(words: str) -> bool:
    return bool(TRAJECTORY.fullmatch(ID.sub("", words).strip()))
