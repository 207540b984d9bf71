"""One change to a review. It names only what it changes, so that it can't overwrite what another tab saved."""

from dataclasses import replace

import msgspec

from camebench_core.problems import InputError
from camebench_core.reviews.review import Review, Share


class NoteChanged(InputError):
    def __init__(self) -> None:
        super().__init__("The note was changed elsewhere while you were typing.")


class SetScore(msgspec.Struct, tag="score", frozen=True):
    value: Share | None
    blind: bool = False

    def __call__(self, review: Review) -> Review:
        return replace(review, blind_score=self.value) if self.blind else replace(review, score=self.value)


class SetCause(msgspec.Struct, tag="cause", frozen=True):
    value: str

    def __call__(self, review: Review) -> Review:
        return replace(review, cause=self.value)


class ToggleDoubt(msgspec.Struct, tag="doubt", frozen=True):
    def __call__(self, review: Review) -> Review:
        return replace(review, gold_looks_wrong=not review.gold_looks_wrong)


class ToggleTags(msgspec.Struct, tag="tag", frozen=True):
    value: str
    """Separated by commas."""

    def __call__(self, review: Review) -> Review:
        given = dict.fromkeys(" ".join(tag.lower().split()) for tag in self.value.split(","))
        tags = dict.fromkeys((*review.tags, *filter(None, given)))
        return replace(review, tags=tuple(tag for tag in tags if (tag in given) != (tag in review.tags)))


class SetNote(msgspec.Struct, tag="note", frozen=True):
    value: str
    was: str | None = None
    """The note that was edited. None adds to whatever note there is."""

    def __call__(self, review: Review) -> Review:
        note = self.value.strip()
        if self.was is None:
            return replace(review, note=f"{review.note}\n{note}".strip())
        if review.note not in (self.was, note):
            raise NoteChanged
        return replace(review, note=note)


class Undo(msgspec.Struct, tag="undo", frozen=True):
    pass


Edit = SetScore | SetCause | ToggleDoubt | ToggleTags | SetNote | Undo
