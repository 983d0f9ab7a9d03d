"""Reports in HL7 v2 ORU messages: one for each order (OBR), from its observations (OBX)."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, islice
from pathlib import Path

from labelcurve.errors import UserError
from labelcurve.readers.faults import Faults
from labelcurve.readers.messages.files import embedded_text, ending_in, message_files, openings
from labelcurve.readers.messages.hl7_segments import Segment, messages_in
from labelcurve.readers.messages.versions import Status, Version, message_table
from labelcurve.readers.source_settings import ReportFile
from labelcurve.readers.tables.files import encoding_of, text_lines
from labelcurve.readers.tables.report_table import ReportTable
from labelcurve.readers.tables.rich_text import without_formatting

HL7_ENDINGS = (".hl7", ".oru", ".er7", ".txt")
MEMBER = ending_in(HL7_ENDINGS)
_OPENING = re.compile(rb"(MSH|FHS|BHS)[^\w\s]{5}")
_TEXT_TYPES = ("TX", "FT", "ST", "")
_SECTIONS = {"IMP": "IMPRESSION", "ADT": "ADDENDUM", "GDT": "FINDINGS", "REC": "RECOMMENDATION"}
_HEADING = re.compile(r"\s*[^\W\d][\w /]{2,30}:")
_STATUS = dict.fromkeys("PRSIOA", Status.PRELIMINARY) | dict.fromkeys("XDW", Status.WITHDRAWN)
_STATUS |= {"C": Status.CORRECTED}


@dataclass
class _Order:
    request: Segment
    patient: str
    results: list[Segment] = field(default_factory=list)  # OBX and NTE


def is_hl7(path: Path) -> bool:
    return any(map(_OPENING.match, islice(openings(path, MEMBER), 3)))  # past a readme


def read_hl7(path: Path, file: ReportFile) -> ReportTable:
    def versions(faults: Faults) -> Iterator[Version]:
        tally: Counter[str] = Counter()
        for place, opener in message_files(path, MEMBER):
            before = tally["messages"]
            for message in messages_in(text_lines(opener, encoding_of(opener), path), place):
                tally["messages"] += 1
                try:
                    yield from _versions(message, tally)
                except ValueError:
                    number = tally["messages"] - before
                    faults.add(f"{place}, message {number}: an embedded document is damaged.")
            tally["files"] += tally["messages"] == before
        if tally["messages"] == tally["others"]:
            raise UserError(f"{path} holds no HL7 result message: an ORU with an OBR segment.")
        for what, noun, sentence in (
            ("files", "file", "Not read: {} without HL7 messages."),
            ("others", "message", "Not read: {} of a type other than ORU, or without an OBR."),
            ("values", "OBX segment", "Not read: {} with a code, number, link or PDF, not text."),
        ):
            faults.note(tally[what], noun, sentence)
        faults.warn(
            tally["cut"],
            "OBX segment",
            "The text may be cut short in {}, by a field separator that was not escaped.",
        )

    return message_table(path, "HL7 v2 messages", versions, file)


def _orders(message: list[Segment]) -> dict[tuple[str, str], _Order]:
    """By id and patient. Two OBR segments with one id are parts of one report."""
    orders: dict[tuple[str, str], _Order] = {}
    patient, common, order = "", None, None
    for segment in message:
        if segment.name == "PID":
            patient, order = _patient(segment), None
        elif segment.name == "ORC":
            common = segment
        elif segment.name == "OBR":
            filler, placer = (segment.get(n) or (common.get(n) if common else "") for n in (3, 2))
            name, common = filler or segment.get(18) or placer, None
            order = orders.setdefault((name, patient), _Order(segment, patient))
        elif segment.name in ("OBX", "NTE") and order:
            order.results.append(segment)
    return orders


def _patient(segment: Segment) -> str:
    """The medical record number, wherever it stands among the patient's identifiers."""
    listed = [segment.components(value) for value in segment.repetitions(3)]
    numbers = [each[0] for each in listed if each[4] in ("MR", "MRN")]
    return next(filter(None, [*numbers, *(each[0] for each in listed), segment.get(2)]), "")


def _versions(message: list[Segment], tally: Counter[str]) -> Iterator[Version]:
    header, number = message[0], tally["messages"]
    orders = _orders(message) if header.get(9)[:3] in ("ORU", "") else {}
    tally["others"] += not orders
    for (name, patient), order in orders.items():
        request = order.request
        observations = [each for each in order.results if each.name == "OBX"]
        status = _status(request, observations)
        issued = request.get(22) or header.get(7)
        date = re.match(r"(\d{4})(\d\d)?(\d\d)?", request.get(7) or issued)
        yield Version(
            number,
            (name, patient, request.get(4)) if name else (str(number), patient),
            name or header.get(10) or str(number),
            patient,
            _text(order.results, tally),
            "-".join(filter(None, date.groups())) if date else "",
            request.get(18) or name,
            status,
            re.sub(r"\D.*", "", issued).ljust(14 * bool(issued), "0"),
            # In the standard A is "some results", but radiology systems send it for an addendum.
            adds=request.get(25) == "A"
            or {_section(each) for each in observations} == {"ADDENDUM"},
        )


def _status(request: Segment, observations: list[Segment]) -> Status:
    each = {_STATUS.get(observation.get(11), Status.FINAL) for observation in observations}
    standing = each - {Status.WITHDRAWN}
    if each and not standing:
        return Status.WITHDRAWN
    stated = (
        _STATUS.get(request.get(25), Status.FINAL)
        if request.get(25)
        else min(standing, default=Status.FINAL)
    )
    return Status.CORRECTED if stated == Status.FINAL and Status.CORRECTED in each else stated


def _section(segment: Segment) -> str:
    """From a suffix such as &IMP in OBX-3, or else the observation's name."""
    if segment.name == "NTE":
        return ""
    code = segment.get(3).rpartition(segment.separators[4])[2]
    return _SECTIONS.get(code) or (segment.get(3, 2) or code * code.isalpha()).upper()


def _text(results: list[Segment], tally: Counter[str]) -> str:
    lines: list[tuple[str, str]] = []  # each with its section
    documents = []
    for each in results:
        if each.name == "NTE":
            lines.append((lines[-1][0] if lines else "", each.text(3)))
        elif _STATUS.get(each.get(11)) == Status.WITHDRAWN:
            continue
        elif each.get(2) in _TEXT_TYPES:
            lines.append((_section(each), each.text(5)))
            tally["cut"] += " " in each.get(6)  # the field for units
        elif each.get(2) == "ED" and (document := _embedded(each)):
            documents.append(document)
        else:
            tally["values"] += 1
    sections = [
        (name, without_formatting("\n".join(line for _, line in group)).strip())
        for name, group in groupby(lines, lambda line: line[0])
    ]
    # A document repeats the text, but a short text may only point to the document.
    written = "\n".join(_headed(*each) if len(sections) > 1 else each[1] for each in sections)
    return "\n".join(dict.fromkeys(filter(None, [written, *_new(documents, written)]))).strip()


def _new(documents: list[str], written: str) -> list[str]:
    words = set(written.split())
    return [each for each in documents if not words.issuperset(each.split())]


def _headed(name: str, text: str) -> str:
    """The heading keeps a clinical history apart from the findings."""
    has_one = _HEADING.match(text) or text.upper().startswith(name)
    return text if has_one or not text else f"{name}: {text}"


def _embedded(segment: Segment) -> str:
    _, kind, subtype, encoding, data, *_ = segment.components(segment.repetitions(5)[0])
    if not re.search("text|rtf|html|plain|^$", kind + subtype, re.IGNORECASE):
        return ""
    if encoding.lower() == "base64":
        return embedded_text(data).strip()
    return without_formatting(data) if encoding.upper() == "A" else ""
