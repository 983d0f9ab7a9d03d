"""What a stored network says of its own shape."""

from typing import Any

from labelcurve.core.storage import word_hash


def upgraded_description(description: dict[str, Any]) -> dict[str, Any]:
    if "words" in description:  # format 1 held the words of `cnn`, `rnn` and `rcnn` in clear
        return {"word_hashes": [word_hash(word) for word in description["words"]]}
    if "tokenizer" in description:
        # An earlier `bert` predicts in float32 on a CPU without VNNI, and keeps those scores.
        return {"int8_on_avx2": False, **description}
    return description
