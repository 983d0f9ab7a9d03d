"""Characters that a scanner confuses, put right where a number is clearly meant."""

import re

# For a digit, the characters that may stand for it in a code such as "pN0".
LOOKALIKES = {"0": "0Oo", "1": "1Il", "5": "5S"}

_AS_DIGITS = str.maketrans("OoIl|S", "001115")
_FRACTION = re.compile(r"(?<=[(\[]) ?[\dOoIl]{1,2} ?/ ?[\dOoIlS]{1,3}(?= ?[)\]])")
_SLASH_AS_ONE = re.compile(
    r"(?<=[(\[])( ?[\dO])[1Il|]([1-9]\d?)(?= ?[)\]])|\b(0)1([1-9]\d?)\b(?![./-]\d)"
)
_SPLIT_WHOLE = re.compile(r"(?<=\d/\d) (\d)(?=\))")
_DECIMAL = re.compile(r"\b(?:[OIl]\.\d|\d\.[OSl])(?= ?(?:x|[cem]m)\b)")
_ROMAN = re.compile(r"\b(?:Ill|lII|IlI|IIl|lll|lV)\b(?![.-]\w| [a-z]{3})")
# A numeral on a scale of four, as in "11/IV" and "IVIIV". Its strokes, and the slash, look alike.
_STROKE = r"[IlJTt1!\\]"
_GRADED = re.compile(
    rf"(?<![\w/])(?P<grade>[Il1][VY]|{_STROKE}(?:[ .]?{_STROKE}){{0,2}}?)"
    r"(?: ?/ ?| ?[.']*(?:of|OF) ?| I |[Il]|')[Il1][VY]\b"
)
_ONE_OF = re.compile(r"\b[Il](?= (?:out )?(?:of|OF) \d)")
_PAGE = re.compile(r"(?i:pa[gq9 ]e)\W{0,3}[\dIl]{1,2}(?: ?(?:of|/) ?[\dIlS]{1,2})?(?!\d)")
_CENTIMETRES = re.compile(r"(?<=\d)( ?)(?:em|ern|crn|om|cin)\b")
_GARBLED = re.compile(r"[~^\\{}|`]+|[a-z][A-Z\d]|[a-z][^\w\s'/-][a-z]")


def garbled_share(text: str) -> float:
    """About the share of the words that a scanner has misread."""
    return min(len(_GARBLED.findall(text)) / max(len(text.split()), 100), 0.3)


def without_slips(text: str) -> str:
    """Such as "(O/l2)", "(0112)" for "(0/12)", and "3.O em". Page numbers are blanked.

    Every character keeps its place.
    """
    text = _PAGE.sub(lambda match: " " * len(match[0]), text)
    text = _ROMAN.sub(lambda match: match[0].replace("l", "I"), text)
    text = _GRADED.sub(_as_grade, text)
    text = _ONE_OF.sub("1", text)
    text = _FRACTION.sub(_as_digits, text)
    text = _SLASH_AS_ONE.sub(_with_slash, text)
    text = _SPLIT_WHOLE.sub(r"\1 ", text)
    text = _DECIMAL.sub(_as_digits, text)
    return _CENTIMETRES.sub(lambda match: f"{match[1]}cm".ljust(len(match[0])), text)


def _as_grade(match: re.Match[str]) -> str:
    written = match["grade"]
    grade = "IV" if written[-1] in "VY" else "I" * len(re.findall(_STROKE, written))
    return f"{grade}/IV".ljust(len(match[0]))


def _as_digits(match: re.Match[str]) -> str:
    is_roman = not re.search(r"[\dO]", match[0])  # "(II/III)"
    return match[0] if is_roman else match[0].translate(_AS_DIGITS)


def _with_slash(match: re.Match[str]) -> str:
    part, whole = filter(None, match.groups())
    part = part.translate(_AS_DIGITS)
    return f"{part}/{whole}" if int(part) <= int(whole) else match[0]
