"""Text from the data, escaped, with parts of it highlighted or linked."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from markupsafe import Markup, escape

from camebench_core.answers.free_text import scored_words
from camebench_core.diagnosis.outcome import Cause, Stage
from camebench_core.explore.search import Search
from camebench_core.model import Trajectory
from camebench_core.text.item_search import finder
from camebench_core.text.words import Span, fold
from pages.state import url

_FOLD_ABOVE = 700
_SHOWN = 360
Marked = tuple[int, int, str]
"""Start, end and CSS class."""


@dataclass(frozen=True)
class Highlights:
    gold: Sequence[str] = ()
    wrong: Sequence[str] = ()
    search: Search = field(default_factory=Search)

    def spans(self, text: str) -> list[Marked]:
        found = [(*span, "hit") for span in self.search.spans(text)]
        plain = fold(text) if self.gold or self.wrong else ""
        for kind, items in (("gold", self.gold), ("wrong", self.wrong)):
            found += [(*span, kind) for item in items for span in finder(item).spans(text, plain)]
        return sorted(found)

    def mark(self, text: str, near: Iterable[str] = (), fold_above: int = _FOLD_ABOVE) -> Markup:
        """A long text folds around its first highlight, or else around the first of the names in `near`."""
        spans = self.spans(text)
        if spans or len(text) <= fold_above:
            return folded(text, spans, fold_above)
        return folded(text, spans, fold_above, next((span[0] for name in near for span in finder(name).spans(text)), 0))


def folded(text: str, spans: Sequence[Marked], fold_above: int, focus: int = 0) -> Markup:
    """A long text shows only what is around its first mark, or else around `focus`, until it is unfolded."""
    if len(text) <= fold_above:
        return _marked(text, spans, 0, len(text))
    focus = spans[0][0] if spans else focus
    shown = min(_SHOWN, fold_above * 2 // 3)
    start = text.rfind(" ", 0, max(0, focus - shown // 3)) + 1
    stop = text.find(" ", start + shown)
    stop = min(len(text), start + 2 * shown) if stop < 0 else stop
    before, middle, after = (_marked(text, spans, *part) for part in ((0, start), (start, stop), (stop, len(text))))
    return Markup(  # the parts are escaped, and `Markup.format` would take longer than all the rest
        f'<span class="fold"><span class="rest">{before}</span><span class="dots">{"… " if start else ""}</span>'
        f'{middle}<span class="rest">{after}</span><span class="dots">{" …" if stop < len(text) else ""}</span>'
        " <button data-unfold></button></span>"
    )


def with_spans(text: str, spans: Iterable[Span], kind: str, fold_above: int = _FOLD_ABOVE) -> Markup:
    return folded(text, sorted((start, end, kind) for start, end in spans), fold_above)


def _marked(text: str, spans: Iterable[Marked], start: int, stop: int) -> Markup:
    pieces: list[str] = []
    done = start
    for first, last, kind in spans:
        first, last = max(first, done), min(last, stop)
        if first < last:
            pieces += [escape(text[done:first]), f'<mark class="{kind}">{escape(text[first:last])}</mark>']
            done = last
    return Markup("".join([*pieces, escape(text[done:stop])]))


def word_comparison(text: str, other: str, unshared: str = "") -> Markup:
    """Marks the words that the other text shares and, given a class for them, those that it lacks."""
    shared = {word for word, _, _ in scored_words(other)}
    spans = ((start, end, "gold" if word in shared else unshared) for word, start, end in scored_words(text))
    return _marked(text, (span for span in spans if span[2]), 0, len(text))


def with_turn_links(found: Stage | Cause, trajectory: Trajectory) -> Markup:
    """Its message, with a link on the number of each turn that it cites."""
    message, cited = found.message, {trajectory.labels[index] for index in trajectory.positions(found.turn_ids)}
    pieces, done = [], 0
    for listing in re.finditer(r"\bturns? ((?:[\w:]+(?:, | and )?)+)", message):
        for word in re.finditer(r"[\w:]+(?![\w:]| more)", message[listing.start(1) : listing.end(1) + 5]):
            start, end = listing.start(1) + word.start(), listing.start(1) + word.end()
            if word[0] in cited and done <= start < listing.end(1):
                link = Markup('<a href="{}">{}</a>').format(url.links().here(turn=word[0]), word[0])
                pieces += [escape(message[done:start]), link]
                done = end
    return Markup().join([*pieces, escape(message[done:])])
