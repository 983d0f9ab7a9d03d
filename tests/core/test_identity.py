import hashlib

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from labelcurve.core.identity import (
    AMBIGUOUS,
    NO_MATCH,
    gist,
    id_mark,
    match_ids,
    same_id,
    text_mark,
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text() | st.text(st.characters(max_codepoint=127)))
@example("Größe: 3 cm² \u2013 \ud800_ÉPANCHEMENT")
def test_a_gist_is_the_hash_of_the_letters_and_digits_that_frozen_splits_store(text):
    letters = "".join(each for each in text.casefold() if each.isalnum()).encode()
    assert gist(text) == (hashlib.blake2b(letters, digest_size=8).digest() if letters else b"")


@pytest.mark.parametrize("other", ["7", "007", "7.0", "'007", " 07 "])
def test_an_id_stays_the_same_through_a_spreadsheet(other):
    assert same_id("007", other) and id_mark("007") == id_mark(other)
    assert match_ids([other, "8"], ["70", "007"]) == [1, NO_MATCH]


def test_where_one_file_tells_two_spellings_apart_only_the_exact_one_matches():
    assert match_ids(["7", "007"], ["007", "7"]) == [1, 0]
    assert match_ids(["07"], ["007", "7"]) == [AMBIGUOUS]
    assert match_ids(["007", "7"], ["007"]) == [0, AMBIGUOUS]
    assert match_ids([""], [""]) == [NO_MATCH]


def test_case_and_spacing_make_no_other_text_but_signs_do():
    assert text_mark("No  Edema.\r\n\x07Mass") == text_mark("'no edema. mass")
    assert text_mark("ER +") != text_mark("ER -")
    assert text_mark("3.2 cm") != text_mark("32 cm")


@settings(derandomize=True, max_examples=200)
@given(st.text(st.characters(max_codepoint=127)))
@example(" '\x1f'\x01'A\x0bb\x7f")
def test_a_text_stays_the_same_with_a_space_from_outside_ascii(text):
    assert text_mark(text) == text_mark(text + "\u2003")
