import hashlib

from hypothesis import example, given, settings
from hypothesis import strategies as st

from labelcurve.corpus.identity import gist


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text() | st.text(st.characters(max_codepoint=127)))
@example("Größe: 3 cm² \u2013 \ud800_ÉPANCHEMENT")
def test_a_gist_is_the_hash_of_the_letters_and_digits_that_frozen_splits_store(text):
    letters = "".join(each for each in text.casefold() if each.isalnum()).encode()
    assert gist(text) == (hashlib.blake2b(letters, digest_size=8).digest() if letters else b"")
