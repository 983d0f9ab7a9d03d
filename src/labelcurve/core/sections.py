"""Parse a report by a study's `sections`, and make a model's input of it."""

from collections.abc import Callable
from functools import lru_cache, partial

from labelcurve.core.asides import marked
from labelcurve.core.parser.document import Document
from labelcurve.core.parser.headings import HeadingFinder
from labelcurve.core.parser.sentences import Tokenizer
from labelcurve.core.parser.settings import ENGLISH
from labelcurve.core.parser.settings import SectionSettings as SectionSettings

_TOKENIZER = Tokenizer(ENGLISH["lines"])
_finder = lru_cache(maxsize=8)(HeadingFinder)


def parse(raw: str, settings: SectionSettings) -> Document:
    return Document(raw, _finder(settings), _TOKENIZER)


def clean(raw: str, settings: SectionSettings) -> str:
    """The main text, then the marked asides. Identifying headers and signatures are left out."""
    return _cleaned(raw, _finder(settings))


def cleaner(settings: SectionSettings) -> Callable[[str], str]:
    """`clean` for many reports, which looks up the settings' keywords only once."""
    return partial(_cleaned, finder=_finder(settings))


def _cleaned(raw: str, finder: HeadingFinder) -> str:
    document = Document(raw, finder, _TOKENIZER)
    return marked(document.text, document.asides)
