"""Everything in one report that could give the answer to one question."""

import math
from typing import NamedTuple

from labelcurve.labelers.mentions.choice_mentions import choice_mentions, hints, measurements
from labelcurve.labelers.mentions.context import Context, Features, Mention, Places
from labelcurve.labelers.mentions.number_mentions import number_mentions
from labelcurve.labelers.mentions.priors import DERIVED, ELSEWHERE, UNSTATED
from labelcurve.labelers.mentions.question import Question
from labelcurve.labelers.mentions.totals import LARGEST_ADDEND

_COUNTED = frozenset({"in the main run", "named count", "range of the subject"})


class Candidates(NamedTuple):
    """The hints compete with one another, and the rest of the `rivals` in another softmax."""

    mentions: list[Mention]  # each gives its value
    hints: list[Mention]  # each gives the choice that is inferred from...
    clues: list[Features]  # ...its own features here, added to the last, which are the report's
    addends: list[Mention]  # the counts from which the total is made
    about_subject: bool  # whether the report mentions the subject at all
    garbled: float  # the more of it is misread, the likelier that the answer is lost
    uncounted: bool = False  # it tells of some, as in "several polyps", and gives no count

    @property
    def rivals(self) -> list[Features]:
        """The last three: none is stated, the answer is not in the text, and it is derived."""
        silent = "" if self.about_subject else " without the subject"
        others = [{name: 1.0, name + silent: 1.0} for name in (UNSTATED, ELSEWHERE, DERIVED)]
        counts = sum("in the main run" in each.features for each in self.addends)
        others[-1][f"{DERIVED} from {min(counts.bit_length(), 3)}"] = 1
        others[1]["garbled"] = 10 * self.garbled
        if self.uncounted:
            others[0]["some but uncounted"] = 1
        return [*(each.features for each in [*self.mentions, *self.hints]), *others]


def candidates(places: Places, question: Question) -> Candidates:
    context = Context(places, question)
    about_subject = not question.subject.isdisjoint(places.reading.words)
    garbled = places.reading.garbled
    if question.choices:
        measured = measurements(context)
        named = choice_mentions(context, measured)
        return Candidates(named, *hints(context, measured), [], about_subject, garbled)
    mentions = number_mentions(context)
    addends = [
        each._replace(features=each.features | _as_addend(each))
        for each in mentions
        if question.may_be_total and _may_be_added(each)
    ]
    counted = any(not _COUNTED.isdisjoint(each.features) for each in mentions)
    wants_all = question.is_count and not question.qualifier
    uncounted = wants_all and not counted and context.is_affirmed()
    return Candidates(mentions, [], [], addends, about_subject, garbled, uncounted)


def _as_addend(mention: Mention) -> Features:
    """Large, so that labels can overrule the description on which half of "2/14" is meant."""
    if "form fraction" not in mention.features:
        return {"addend": 1.0}
    return {"addend": 1.0, "part and not whole": 6.0 if "role part" in mention.features else -6.0}


def _may_be_added(mention: Mention) -> bool:
    features = mention.features
    is_count = 0 < mention.value <= LARGEST_ADDEND and mention.value == math.floor(mention.value)
    if not is_count or "has a unit" in features or "marks a list item" in features:
        return False
    if "said again" in features or "part of a count" in features:
        return False
    if "form fraction" in features:
        return True
    near_subject = "subject earlier" in features or "subject in sentence" in features
    return "form single" in features and (near_subject or "in words" in features)
