"""A first rule set for a study's own labels, for its user to edit."""

import json
import re
from collections.abc import Sequence

from labelcurve.corpus.parser.words import cut, fold, is_word
from labelcurve.labelers.rules.ruleset import read_rule_set

_HEAD = """\
# Rules for this study's labels. The first phrases come from the labels' names: add the words,
# synonyms and abbreviations that your reports use. Case and accents do not matter.
#
#   nodul*      any ending      left|right          either word
#   pleural?    optional word   heart ... enlarged  up to eight words between
#
# Try them: labelcurve label REPORTS --model THIS_FILE --explain -o tried.csv

# English cues and headings. For another language, add its cues at the end of this file.
extends: english

labels:
"""
_FOOT = """
# Look-alikes go beside a label's phrases:
#   exclude: [pericardial effusion]
#
# More cues, by whether they stand before or after the finding:
# negation:
#   before: [sin, no se observa]
#   after: [descartado]
# uncertainty:
#   before: [posible]
"""
_SHORTEST_STEM = 5


def starter_rules(label_names: Sequence[str]) -> str:
    """Commented YAML. A label that the `rules` set knows inherits its phrases."""
    known = read_rule_set("rules").labels
    lines = []
    for name in label_names:
        lines.append(f"  {_quoted(name)}:")
        if name in known:
            lines.append("    extends: rules  # the built-in phrases, and any you add")
            lines.append("    phrases: []")
        else:
            lines += ["    phrases:", f"      - {_quoted(_phrase_from(name))}"]
    return _HEAD + "\n".join(lines) + "\n" + _FOOT


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=not text.isprintable())


def _phrase_from(name: str) -> str:
    """The name's words, the last in the singular or the plural."""
    words = [token for token in cut(name)[0] if is_word(fold(token))][:12] or ["unnamed"]
    last = words.pop()
    if len(last) > _SHORTEST_STEM:
        last = re.sub(r"(ies|s|y)$", "", last) + "*"
    elif last.isascii() and last.isalpha():
        singular = re.sub(r"(?<=..[^isu])s$", "", last)
        last = singular + "|" + singular + ("es" if singular.endswith(("s", "x", "h")) else "s")
    return " ".join([*words, last])
