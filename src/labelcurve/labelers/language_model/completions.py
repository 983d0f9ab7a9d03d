"""Read one of the allowed answers from what a chat model wrote, with its probabilities."""

import math
import re
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from labelcurve.corpus.findings import NO, YES
from labelcurve.labelers.language_model.questions import Prompt, Reply, Shares, Unanswered

_MARKS = " \t\r\n\"'`*_"
_LEAD = r"""\s*(?:<think>.*?</think>)?[\s"'`*_{]*(?:(?:the\ )?answer(?:\ is)?[\s"'`*_:]*)?"""
# "No idea", "yes or no" and "2.5" are no answers, so a word may only follow punctuation.
_END = r"""(?=[\ "'`*_]*(?:$|[\r\n;:!}]|[.,](?!\d))|\ +[-\u2013\u2014(]\ ?[^\W\d])"""
_REFUSAL = re.compile(
    r"\b(i (can['\u2019]?t|cannot|won['\u2019]t|will not)|i(['\u2019]m| am) (unable|not able)"
    r"|sorry|as an ai)\b",
    re.IGNORECASE,
)


def read_completion(content: str, logprobs: Any, prompt: Prompt, cut: bool = False) -> Reply:
    """Without usable log-probabilities, the answer that it wrote has probability 1.

    Content that was `cut` at the limit of tokens may end in the middle of a word.
    """
    if _REFUSAL.search(content.rpartition("</think>")[2]):
        return Unanswered.REFUSED
    if (found := _opening_answer(content + "\N{HORIZONTAL ELLIPSIS}" * cut, prompt)) is None:
        return Unanswered.UNREADABLE
    try:
        return _from_tokens(logprobs, prompt, found[0])
    except (AttributeError, LookupError, TypeError, ValueError, ArithmeticError):
        return tuple(float(at == found[0]) for at in range(len(prompt.answers)))


def _opening_answer(content: str, prompt: Prompt) -> tuple[int, int] | None:
    """Its position among the answers, and its offset in `content`."""
    answers = prompt.answers
    # A choice may follow the question's own words, as in "The view is lateral."
    words = set(prompt.question.lower().partition("?")[0].split()) - {"no", "not", *answers}
    echo = rf"(?:(?:{'|'.join(map(re.escape, words))})[\s*_:]+)*?" * (answers != (YES, NO))
    order = sorted(range(len(answers)), key=lambda at: -len(answers[at]))
    one = "|".join(f"({re.escape(answers[at])})" for at in order)
    flags = re.IGNORECASE | re.DOTALL
    found = re.match(f"{_LEAD}{echo}(?:{one}){_END}", content, flags)
    if not (found and found.lastindex):
        return None
    second = re.match(rf"[\s,;]+(?:(?:or|and) )?(?:{one}){_END}", content[found.end() :], flags)
    if second and second.lastindex != found.lastindex:
        return None
    return order[found.lastindex - 1], found.start(found.lastindex)


def _from_tokens(logprobs: Any, prompt: Prompt, chosen: int) -> Shares:
    """Follow the written tokens. Each alternative's probability goes to the answer it begins."""
    answers, tokens = prompt.answers, [step["token"] for step in logprobs]
    found = _opening_answer("".join(tokens), prompt)
    if found is None or found[0] != chosen:
        raise ValueError
    first = sum(end <= found[1] for end in accumulate(map(len, tokens)))
    shares, reached, written = [0.0] * len(answers), 1.0, ""
    for step in logprobs[first:]:
        for other in step.get("top_logprobs") or ():
            if other["token"] != step["token"]:
                start = (written + other["token"]).lstrip(_MARKS)
                owners = _begun(start, answers)
                whole = [at for at in owners if len(answers[at]) <= len(start)]
                for at in whole or owners:
                    shares[at] += reached * math.exp(other["logprob"]) / len(whole or owners)
        reached, written = reached * math.exp(step["logprob"]), written + step["token"]
        if len(_begun(written, answers)) < 2:
            break
    shares[chosen] += reached
    if not (math.isfinite(sum(shares)) and any(step.get("top_logprobs") for step in logprobs)):
        raise ValueError
    return tuple(share / sum(shares) for share in shares)


def _begun(written: str, answers: Sequence[str]) -> list[int]:
    """The answers that `written` may still become, or else the one that it has finished."""
    start, folded = written.lstrip(_MARKS).casefold(), [each.casefold() for each in answers]
    open_ones = [at for at, each in enumerate(folded) if start and each.startswith(start)]
    return open_ones or [
        at for at, each in enumerate(folded) if each == start.rstrip(_MARKS + ".,")
    ]
