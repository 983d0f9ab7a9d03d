"""One page on the accuracy of a study's result, for an ethics board or a paper's supplement."""

from collections.abc import Mapping, Sequence
from math import ceil
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from labelcurve.annotation.study_result import StudyResult
from labelcurve.core.counts import counted
from labelcurve.output.export.about import definitions_table
from labelcurve.output.export.accuracy import Accuracy
from labelcurve.output.report.table import TextTable, markdown

TITLE = "Accuracy of the answers taken from clinical reports"
_PAGE = Path(__file__).with_name("statement.html.j2")
# In points. The page is the smaller of A4 and US Letter each way, less its margins.
_WIDTH, _HEIGHT = 504, 724
_TYPE_SIZES = (9, 8.5, 8, 7.5, 7)
# As multiples of the type size, in the page's style sheet and DejaVu Sans, its widest font.
_CHARACTER, _LINE, _ROW_PADDING, _HEADING = 0.56, 1.22, 0.35, 2.6


def statement(result: StudyResult, accuracy: Accuracy, facts: Mapping[str, str]) -> list[TextTable]:
    """Its sections. Some have only a note."""
    record = ". ".join(f"{name}: {facts[name]}" for name in ("Software", "Model", "Archive"))
    return [
        TextTable("What was done", _what_was_done(result), [], []),
        definitions_table(result.findings),
        TextTable("How the answers were checked", _how_checked(accuracy), [], []),
        *accuracy.tables(),
        TextTable("Record", f"{record}. Written on {facts['Exported'][:10]}.", [], []),
    ]


def _what_was_done(result: StudyResult) -> str:
    archive = result.archive
    text = (
        f"A computer model read {counted(len(archive), 'clinical report')} and answered "
        f"{counted(len(result.findings), 'question')} about each. Experts answered some or all of "
        f"the questions for {result.experts.n_reports:,} of these reports, and their answers "
        "replace the model's. The other answers are the model's alone."
    )
    if archive.n_without_text:
        text += f" No answer is given for {counted(archive.n_without_text, 'record')} without text."
    return text


def _how_checked(accuracy: Accuracy) -> str:
    if accuracy.read_in_full:
        return "Experts read every report, so no sample was needed."
    answered = "them all" if accuracy.n_read == accuracy.n_drawn else f"{accuracy.n_read:,} of them"
    return (
        f"A sample of {counted(accuracy.n_drawn, 'report')} was drawn at random, and experts "
        f"answered {answered} without seeing the model's answers. Reports that the model flagged, "
        "or was unsure of, were drawn more often. The figures allow for that, and for any reports "
        "that an expert skipped or could not decide. They describe the final answers, the experts' "
        "included."
    )


def write_statement(path: Path, sections: Sequence[TextTable]) -> None:
    """As Markdown or HTML, by the name's ending."""
    if path.suffix.lower() == ".md":
        text = markdown(TITLE, sections, keep_notes=True)
    else:
        environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
        page = environment.from_string(_PAGE.read_text(encoding="utf-8"))
        text = page.render(title=TITLE, sections=sections, points=_type_size(sections))
    path.write_text(text, encoding="utf-8", newline="\n")


def _type_size(sections: Sequence[TextTable]) -> float:
    """The largest that fits one printed page, or else the smallest that can be read."""
    fitting = (size for size in _TYPE_SIZES if _printed_height(sections, size) <= _HEIGHT)
    return next(fitting, _TYPE_SIZES[-1])


def _printed_height(sections: Sequence[TextTable], size: float) -> float:
    line_length = _WIDTH / (_CHARACTER * size)
    height = _HEADING * (1 + len(sections))
    for section in sections:
        paragraphs = section.note.splitlines()
        rows = ["   ".join(row) for row in [section.header, *section.rows]] if section.rows else []
        for text in [*paragraphs, *rows]:
            height += _LINE * ceil(len(text) / line_length) + _ROW_PADDING
        if rows:
            height += _LINE  # the header's cells wrap in their narrow columns
    return height * size
