"""A first rule set for a study's own labels, for its user to edit."""

import json
import re
from collections.abc import Collection
from functools import cache
from typing import Any

from labelcurve.core.findings import Finding, Findings
from labelcurve.core.parser.words import cut, fold, is_word
from labelcurve.core.settings import parse_settings
from labelcurve.labelers.asked_for import asked_for
from labelcurve.labelers.rules import schema
from labelcurve.labelers.rules.ruleset import read_rule_set
from labelcurve.labelers.wordings import exclusions_of, wordings_of

_HEAD = """\
# Rules for this study. A finding's phrases are its name, and the `phrases` and `exclude` that
# findings.yaml gives it: add synonyms and abbreviations there. Case and accents do not matter.
#
#   nodul*      any ending      left|right          either word
#   pleural?    optional word   heart ... enlarged  up to eight words between
#
# Try them: labelcurve label REPORTS --model THIS_FILE --explain -o tried.csv

# English cues and headings. For another language, add its cues at the end of this file.
extends: english
"""
_FOOT = """
# More cues, by whether they stand before or after the finding:
# negation:
#   before: [sin, no se observa]
#   after: [descartado]
# uncertainty:
#   before: [posible]
"""
_SHORTEST_STEM = 5


def starter_rules(findings_file: str, undeclared: Findings | None = None) -> str:
    """Commented YAML. It takes its labels from a findings file, and lists any others itself."""
    lines = [f"findings: {_quoted(findings_file)}"]
    others = starter_labels(undeclared or Findings())
    if others:
        lines += ["", "# The labels that findings.yaml does not declare.", "labels:"]
    for label, entry in others.items():
        lines.append(f"  {_quoted(label)}:")
        if entry.pop("extends", None):
            lines.append("    extends: rules  # the built-in phrases")
        lines += [f"    {key}: [{', '.join(map(_quoted, own))}]" for key, own in entry.items()]
    return _HEAD + "\n".join(lines) + "\n" + _FOOT


def starter_labels(findings: Findings, listed: Collection[str] = ()) -> dict[str, dict[str, Any]]:
    """As `labels` in a rule file. A label that is `listed` there takes no phrase from its name."""
    labels = {}
    for name, finding in findings.items():
        declared = {"phrases": finding.phrases, "exclude": finding.exclude}
        parse_settings(schema.Finding, declared, f"findings.{name}")
        asked, (look_alikes, qualifiers) = asked_for(name, finding), exclusions_of(name, finding)
        for column, phrases in _name_phrases(name, finding).items():
            inherits = column not in listed and column in _built_in_labels()
            if inherits or column in listed:
                phrases = []
            opposites = [f"non {phrase}" for phrase in phrases if asked.sections]
            if "technique" in asked.sections:  # there the cues take "without" for no denial
                opposites += [f"without *? {phrase}" for phrase in phrases]
                phrases += [f"with and|or without *? {phrase}" for phrase in phrases]
            entry = {
                "extends": "rules" if inherits else None,
                "phrases": (*phrases, *finding.phrases),
                "exclude": (*opposites, *look_alikes),
                "not_if": qualifiers,
                "also_in": asked.sections,
                "ignores": ("hypothesis", "uncertainty") if asked.supposed else (),
            }
            labels[column] = {key: value for key, value in entry.items() if value}
    return labels


def known_by_name_alone(findings: Findings, rules: schema.RuleSet) -> list[str]:
    """The labels for which nobody has written a phrase."""
    return [
        column
        for name, finding in findings.items()
        for column, phrases in _name_phrases(name, finding).items()
        if column in rules.labels and set(rules.labels[column].phrases) <= set(phrases)
    ]


@cache
def _built_in_labels() -> frozenset[str]:
    return frozenset(read_rule_set("rules").labels)


def _name_phrases(name: str, finding: Finding) -> dict[str, list[str]]:
    """By column."""
    phrases = {}
    for at, column in enumerate(finding.columns(name)):
        choices = [each for each in finding.choices if finding.cells(each)[at]]
        if choices:
            phrases[column] = [_phrase_for_choice(name, each) for each in choices]
        else:
            phrases[column] = [_phrase_from(name), *_phrases_for_exclusions(name, finding)]
    return phrases


def _phrases_for_exclusions(name: str, finding: Finding) -> list[str]:
    """The description's wording, where the name is no part of it, as `q1` is not.

    Only the rules can tell "a calcified nodule" from "a nodule and calcified granulomas", so they
    must find the mention.
    """
    wordings = wordings_of(name, finding.description)
    is_named = any(set(wordings.name) <= set(words) for words in wordings.stated)
    if (wordings.name and is_named) or not exclusions_of(name, finding).qualifiers:
        return []
    return [_phrase_from(" ".join(words)) for words in wordings.stated]


def _phrase_for_choice(name: str, choice: str) -> str:
    """A code such as 4 or II says nothing without the finding's name."""
    if sum(map(str.isalpha, choice)) > 3:
        # A short choice is seldom a noun, and there are no "nones" or "lefts".
        return _phrase_from(choice) if len(choice) > _SHORTEST_STEM else " ".join(_words(choice))
    return " ".join([*_words(name)[:6], *_words(choice)[:6]])


def _words(name: str) -> list[str]:
    return [token for token in cut(name)[0] if is_word(fold(token))][:12] or ["unnamed"]


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=not text.isprintable())


def _phrase_from(name: str) -> str:
    """The name's words, the last in the singular or the plural."""
    words = _words(name)
    last = words.pop()
    if len(last) > _SHORTEST_STEM:
        stem = re.sub(r"(ies|(?<=ss|sh|ch)es|(?<=x)es|(?<!s)s|y)$", "", last)
        last = stem + "*" if len(stem) >= _SHORTEST_STEM else _both_numbers(last)
    elif last.isascii() and last.isalpha():
        last = _both_numbers(last)
    return " ".join([*words, last])


def _both_numbers(word: str) -> str:
    """A short stem with any ending would match other words, as mass* does massive."""
    singular = re.sub(r"(?<=..)ies$", "y", word)
    singular = re.sub(r"(?<=ss|sh|.x)es$|(?<=..ch)es$|(?<=..[^isu])s$", "", singular)
    if re.search(r"[^aeiou]y$", singular):
        return f"{singular}|{singular[:-1]}ies"
    return f"{singular}|{singular}{'es' if singular.endswith(('s', 'x', 'sh', 'ch')) else 's'}"
