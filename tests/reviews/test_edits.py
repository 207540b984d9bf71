import pytest

from camebench_core.reviews.edits import NoteChanged, SetNote, ToggleTags
from camebench_core.reviews.review import Review


def test_a_note_that_changed_meanwhile_is_not_overwritten():
    with pytest.raises(NoteChanged):
        SetNote("mine", was="")(Review(note="theirs"))
    assert SetNote(" mine ", was="theirs")(Review(note="theirs")).note == "mine"
    assert SetNote("mine")(Review(note="theirs")).note == "theirs\nmine"


def test_a_tag_is_one_however_it_is_typed_and_goes_when_typed_again():
    tagged = ToggleTags(" Needs  Date,vague,, VAGUE")(Review())
    assert (tagged.tags, ToggleTags("vague")(tagged).tags) == (("needs date", "vague"), ("needs date",))
