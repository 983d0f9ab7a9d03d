"""Everything in one report that could give the answer to one question."""

import math
from typing import NamedTuple

from labelcurve.labelers.mentions.choice_mentions import choice_mentions, hints, measurements
from labelcurve.labelers.mentions.context import Context, Features, Mention, Places
from labelcurve.labelers.mentions.number_mentions import number_mentions
from labelcurve.labelers.mentions.priors import ADDED_UP, ELSEWHERE, UNSTATED
from labelcurve.labelers.mentions.question import Question
from labelcurve.labelers.mentions.totals import LARGEST_ADDEND


class Candidates(NamedTuple):
    """They compete in one softmax, in the order of `rivals`."""

    mentions: list[Mention]  # each gives its value
    hints: list[Mention]  # each gives the choice that is inferred from...
    clues: list[Features]  # ...its own features here, added to the last, which are the report's
    addends: list[Mention]  # the counts from which the total is made
    about_subject: bool  # whether the report mentions the subject at all

    @property
    def rivals(self) -> list[Features]:
        """The last three: the report states none, the answer is not in it, and it is a total."""
        silent = "" if self.about_subject else " without the subject"
        others = [{name: 1.0, name + silent: 1.0} for name in (UNSTATED, ELSEWHERE, ADDED_UP)]
        counts = sum("in the main run" in each.features for each in self.addends)
        others[-1][f"{ADDED_UP} from {min(counts.bit_length(), 3)}"] = 1
        return [*(each.features for each in [*self.mentions, *self.hints]), *others]


def candidates(places: Places, question: Question) -> Candidates:
    context = Context(places, question)
    about_subject = not question.subject.isdisjoint(places.reading.words)
    if question.choices:
        measured = measurements(context)
        named = choice_mentions(context, measured)
        return Candidates(named, *hints(context, measured), [], about_subject)
    mentions = number_mentions(context)
    addends = [
        each._replace(features=each.features | _as_addend(each))
        for each in mentions
        if question.may_be_total and _may_be_added(each)
    ]
    return Candidates(mentions, [], [], addends, about_subject)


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
