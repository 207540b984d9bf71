"""The settings that file and folder names state, such as `bm25/gpt-4o-mini_k=10_seed3`."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from camebench_core.formats.entries import Setting

_START, _END = r"(?<![a-z0-9])", r"(?![a-z0-9])"
_KNOWN = (
    r"top[_-]?[kpn]|k|seed|temp(?:erature)?|budget|chunk(?:[_-]?size)?|max[_-]?tokens|window|hops?|depth"
    r"|run|rep(?:eat)?|trial|fold|alpha|lr|n"
)
_SIZE_OR_VERSION = (
    r"[vrkt]?\d{1,4}+(?!\d)(?:\.\d++)?[bmo]?|(?<=-)\d{8}(?!\d)|\d++x\d++b|a\d++b"
    r"|mini|nano|micro|small|medium|base|large|xx?l|turbo|pro|plus|max|flash"
    r"|lite|sonnet|opus|haiku|instruct|it|chat|coder|reasoner|preview|latest|oss|scout|maverick"
)
_FAMILY = r"(?:chat)?gpt|claude|gemini|gemma|llama|qwen|mi[sx]tral|deepseek|phi|flan|glm|grok|kimi|olmo|o[134]"
_MODEL = re.compile(rf"{_START}((?:{_FAMILY})(?:[_:-]?(?:{_SIZE_OR_VERSION}))*){_END}", re.I)
_JUDGE = re.compile(rf"\.?{_START}(?:eval[_-]results|judged?(?:[_-]by)?)[_-]{_MODEL.pattern}", re.I)
_NUMBERED = re.compile(rf"{_START}(?<!kimi-)({_KNOWN}|top)[_-]?(\d+(?:\.\d+)?){_END}", re.I)
_KEY = rf"(?:{_KNOWN}|[a-z][a-z0-9]*)"
# A value runs to the next pair. After a number, a separator ends it too.
_PAIR = re.compile(rf"{_START}({_KEY})=(-?\d+(?:\.\d+)?(?:e-?\d+)?{_END}|[^=,/]+?(?=[_ -]+{_KEY}=|[,/]|__|$))", re.I)
_PROMPT = re.compile(r"(?:no)?cot|chain.of.thought|(?:zero|one|few|\d+).?shot|react|direct|concise|prompt\w*", re.I)
_WORD = re.compile(rf"([_ ,+/-]*)((?:{_PROMPT.pattern}){_END}|[^_ ,+/-]+)", re.I)
_SAYS_NOTHING = re.compile(
    r"runs?|results?|out(?:puts?)?|pred(?:iction)?s?|answers?|eval(?:uation)?s?|scores?|grades|graded|judged|final|model"
    r"|\d{4,}|locomo\d*|longmemeval|camebench",
    re.I,
)
_DEPTH_NAMES = ("k", "top_k")
_Words = list[tuple[str, str]]
"""Words, each after the separator that stood before it."""


def settings_from_names(labels: Sequence[Sequence[str]], folder: str = "") -> list[dict[str, Setting]]:
    """The settings of each run, whose label is the names of its own folders and file. `folder` holds them all.

    What is left of a name once numbers, pairs and the model are taken out is the system, or the prompt.
    """
    shared = stated_in([folder])[0]
    stated, left = zip(*map(stated_in, labels), strict=True)
    found = [{**shared, **own} for own in stated]
    for settings, words, prompt in zip(found, left, _take_prompts(left), strict=True):
        if prompt:
            settings.setdefault("prompt", prompt)
        if words and (settings or len(labels) > 1):
            name = "variant" if "system" in settings else "system"
            settings[name] = words[0][1] + "".join(separator + word for separator, word in words[1:])
    if all(any(name in settings for settings in found) for name in _DEPTH_NAMES):
        return [{"k" if name == "top_k" else name: value for name, value in each.items()} for each in found]
    return found


def merged(named: Mapping[str, Setting], recorded: Mapping[str, Setting]) -> dict[str, Setting]:
    """What a run's files record counts before what their names say."""
    records_depth = any(name in recorded for name in _DEPTH_NAMES)
    return {
        **{name: value for name, value in named.items() if not (records_depth and name in _DEPTH_NAMES)},
        **recorded,
    }


def stated_in(label: Sequence[str]) -> tuple[dict[str, Setting], _Words]:
    """The settings that these names spell out, and their other words."""
    settings: dict[str, Setting] = {}

    def take(hit: re.Match[str]) -> str:
        name, value = hit.groups() if hit.re.groups == 2 else ("judge" if hit.re is _JUDGE else "model", hit[1])
        name = re.sub(r"^top_?k?$", "top_k", name.lower().replace("-", "_"))
        if name == "model" and name in settings:  # a second model stays among the words
            return hit[0]
        settings[name] = _typed(value)
        return ""

    rest = "/".join(label)
    for pattern in (_PAIR, _JUDGE, _NUMBERED, _MODEL):
        rest = pattern.sub(take, rest)
    words = [(gap[-1:], word) for gap, word in _WORD.findall(rest) if not _SAYS_NOTHING.fullmatch(word)]
    return settings, words


def _take_prompts(left: Sequence[_Words]) -> list[str]:
    """Removes each run's prompt from its words. Whatever stands where another run names its prompt is one too."""
    places = [next((at for at, (_, word) in enumerate(words) if _PROMPT.fullmatch(word)), None) for words in left]
    usual = {(len(words), at) for words, at in zip(left, places, strict=True) if at is not None}
    if len(usual) == 1:
        ((length, at),) = usual
        places = [at if len(words) == length else None for words in left]
    return ["" if at is None else words.pop(at)[1] for words, at in zip(left, places, strict=True)]


def _typed(value: str) -> Setting:
    if re.fullmatch(r"-?\d{1,15}(?:\.\d+)?(?:e-?\d\d?)?", value):
        with suppress(ValueError):
            return int(value)
        return float(value)
    return {"true": True, "false": False}.get(value.lower(), value)
