"""The weights that the finder starts from. Labels move them."""

from labelcurve.labelers.mentions.context import Features
from labelcurve.labelers.mentions.question import Question

UNSTATED, ELSEWHERE, DERIVED = "not stated", "not in the text", "derived"

_ANY_MENTION: Features = {
    "cue before": 2.0,
    "phrase before": 2.0,
    "describes something else": -3.0,
    "another kind": -4.0,
    "another clause": -5.0,
    "subject denied": -8.0,
    "cue after": 1.0,
    "subject before": 1.0,
    "subject after": 0.5,
    "cues in sentence": 1.5,
    "subject in sentence": 1.5,
    "subject earlier": 0.5,
    "initials before": 2.0,
    "initials after": 2.5,
    "subject in full": 1.5,
    "present": 2.0,
    "fills a field": 1.0,
    "negated": -3.0,
    "past": -3.0,
    "supposed": -2.0,
    "is a bound": -2.5,
    "marks a list item": -4.0,
    "is a label": -2.0,
    "ends a scale": -4.0,
    "every cue nearby": 1.0,
    "touches a letter": -1.0,
    "part above whole": -3.0,
    "section asked for": 2.0,
    "section addendum": 0.5,
    "section history": -3.0,
    "section comparison": -3.0,
    "section recommendation": -3.0,
    "section technique": -1.0,
    "section header": -1.0,
    "position": -0.5,
}
_ANY_NUMBER: Features = {
    "role least": -4.0,
    "role second greatest": -4.0,
    "role mean": -4.0,
    "role lower": -1.5,
    "role upper": -0.5,
    "role middle": -1.5,
    "role second term": -2.5,
    "role whole": -2.0,
    "role before a lost slash": -1.0,
}
_COUNT: Features = {
    DERIVED: 9.5,
    f"{DERIVED} from 0": -2.0,
    f"{DERIVED} from 2": 1.0,
    f"{DERIVED} from 3": 0.5,
    ELSEWHERE: 7.0,
    "garbled": 1.0,
    "answers another field": -5.0,
    "lacks the qualifier": -7.0,
    "denies the qualifier": -3.0,
    "field of the subject": 1.0,
    "cue before": 2.5,
    "sole field": 2.0,
    "called a total": 1.5,
    "named count": 9.0,
    "range of the subject": 9.0,
    "some but uncounted": 9.0,
    "totals others": 1.5,
    "exceeds the others": 5.0,
    "equals the main run": 1.5,
    "below the main run": -1.5,
    "beside fractions": -1.0,
    "fractions 1": 1.5,
    "fractions 3": -0.5,
    "one of a series": -2.0,
    "said again": -2.0,
    "counts the subject": -2.5,
    "verdict": 1.0,
    "phrase before": 1.0,
    "subject before": -1.5,
    "subject earlier": 0.0,
    "measurements nearby 3": -3.0,
    "has a unit": -6.0,
    "has decimals": -5.0,
    "too many": -3.0,
    "loose count": -2.0,
    "is an article": -4.0,
    "subject in full": 0.0,
    "gives a score": -3.0,
    "in roman": -4.0,
    "negated": 0.0,
}
_ADDEND: Features = {
    "addend": -7.0,
    "fraction count": 3.5,
    "phrase count": 3.0,
    "times the subject": 2.0,
    "loose count": 1.0,
    "other run of loose": -1.0,
    "other run of other": -1.5,
    "gives a score": -4.0,
    "may total others": -1.0,
    "is an article": -1.0,
    "field count": 3.5,
    "in the main run": 2.5,
    "before the subject": 0.5,
    "in a repeated run": -4.0,
    "also in the main run": -1.5,
    "verdict": 1.0,
    "negation in sentence": 0.5,
    "form fraction": 1.0,
    "beside fractions": -1.5,
    "says again": 1.0,
    "broken down": 1.5,
    "bracketed": 3.0,
    "fills a field": 1.5,
    "one of several fields": 1.5,
    "subject after": 1.5,
    "cue before": 1.0,
    "phrase before": -1.0,
    "one of a series": -0.5,
    "in words": 1.0,
    "in roman": -4.0,
    "fraction follows": -3.0,
    "totals others": -7.0,
    "restated": -9.0,
    "repeats a fraction": -1.0,
    "repeats a rare fraction": -5.0,
    "repeats a series": -5.0,
    "is a label": -4.0,
    "part above whole": -6.0,
    "touches a letter": -2.0,
    "section history": -5.0,
    "section comparison": -5.0,
    "past": -2.5,
    "dimensions before 0": 1.0,
    "dimensions before 2": -1.0,
    "dimensions before 3": -0.5,
    "measurements nearby 3": -2.0,
}


def mention_weights(question: Question) -> Features:
    weights = _ANY_MENTION | _ANY_NUMBER | {UNSTATED: 1.5, ELSEWHERE: 1.0, DERIVED: -3.0}
    if question.says("largest|biggest|dominant|greatest|maximum|highest|longest"):
        weights |= {"largest": 3.0, "one of the others": -1.5}
    if question.says("size|dimensions?|diameter"):
        weights["form dimensions"] = 1.5
    wants_sum = question.says("total|sum|score|combined") and not question.says("primary|first")
    weights["role sum"] = 1.0 if wants_sum else -2.5
    weights["role first term"] = -2.5 if wants_sum else 1.0
    if question.says("secondary|second"):
        weights |= {"role first term": -2.5, "role second term": 1.0, "role sum": -2.5}
    if question.says("short|shortest|smallest|least"):
        weights |= {"role least": 0.0, "role greatest": -4.0}
    if question.says("mean|average"):
        weights |= {"role mean": 1.0, "role middle": 0.5}

    if question.choices:
        weights |= {"role whole": -3.0, "number": -2.0, "word": 1.0, "code": 1.0}
        weights |= {"misspelt": -1.0, "part of a name": -2.5, "denial": 1.0}
        weights |= {"number after a letter": -2.0, "highest choice": 0.5}
        weights |= {"prefix asked for": 3.0, "before another choice": -0.5, UNSTATED: 0.0}
        weights |= {
            "after another choice": -0.5,
        }
        weights |= {ELSEWHERE: 0.0, DERIVED: 0.0}
        weights |= {"largest (measurement)": 3.0, "role upper": 0.5}
        if question.finding.when:  # a side that is named elsewhere is not that of the nodule
            weights |= {UNSTATED: 4.0, "subject in sentence": 3.0, "largest": 3.0}
    elif question.unit:
        weights |= {"has a unit": 4.0, "distance": -8.0, UNSTATED: 8.0, ELSEWHERE: 6.0}
        weights |= {
            "subject in sentence": 3.5,
            "follows the subject": 2.0,
            "part above whole": -1.5,
        }
    else:
        weights |= {"has a unit": -3.0, "in roman": -1.0, UNSTATED: 2.5}
    if question.says("diastolic|denominator"):
        weights |= {"role part": -2.0, "role whole": 0.0}
    if question.is_count:
        wanted, other = ("part", "whole") if question.qualifier else ("whole", "part")
        weights |= _COUNT | {f"role {wanted}": 1.0, f"role {other}": -5.0}
    return weights


def addend_weights(question: Question) -> Features:
    if question.qualifier:
        own = {"role whole": -12.0, "lacks the qualifier": -7.0, "denies the qualifier": -8.0}
        return _ADDEND | own
    return _ADDEND | {"role part": -12.0}
