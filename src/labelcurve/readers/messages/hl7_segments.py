"""Split a file into HL7 v2 messages, and those into segments and fields."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from labelcurve.errors import UserError
from labelcurve.readers.tables.files import MAX_LINE_CHARACTERS
from labelcurve.readers.tables.rich_text import unescape_hl7

_HEADER = re.compile(r"(MSH|FHS|BHS)([^\w\s]{4,})")
# Not any three capitals, since a report's last line may be one such as CXR.
_NAME = re.compile(r"PID|ORC|OB[RX]|NTE|ADD|SPM|PRT|CT[DI]|DSC|ROL|SFT|EVN|TXA|Z\w\w|[A-Z]{2}\d")


@dataclass(frozen=True, slots=True)
class Segment:
    fields: list[str]  # numbered as in the standard, with the segment's name first
    separators: str  # of fields, components and repetitions; the escape; of subcomponents

    @property
    def name(self) -> str:
        return self.fields[0]

    def repetitions(self, field: int) -> list[str]:
        value = self.fields[field] if field < len(self.fields) else ""
        return ("" if value == '""' else value).split(self.separators[2])  # "" is HL7's null

    def components(self, value: str) -> list[str]:
        """At least five, so that a missing one is empty."""
        parts = [self.unescaped(part).strip() for part in value.split(self.separators[1])]
        return parts + [""] * (5 - len(parts))

    def get(self, field: int, component: int = 1) -> str:
        return self.components(self.repetitions(field)[0])[component - 1].partition("\n")[0]

    def text(self, field: int) -> str:
        """Each repetition is a line. Senders often leave ^ and & unescaped, so they stay."""
        return "\n".join(map(self.unescaped, self.repetitions(field)))

    def unescaped(self, value: str) -> str:
        return unescape_hl7(value, self.separators) if self.separators[3] in value else value


def messages_in(lines: Iterable[str], place: str) -> Iterator[list[Segment]]:
    """Batch headers and trailers are passed over, as are the frames of a network capture."""
    segments: list[list[str]] = []  # each in its pieces
    separators, length = "", 0
    for line in (each.strip("\x0b\x1c\x1a\n") for whole in lines for each in whole.split("\x1c")):
        if (header := _HEADER.match(line)) or line[:4] in ("BTS|", "FTS|"):
            if segments:
                yield _parsed(segments, separators)
            segments, length = [], 0
            if header and header[1] == "MSH":
                own = header[2][1:].partition(header[2][0])[0][:4]
                separators = header[2][0] + own + "^~\\&"[len(own) :]
                segments.append([f"MSH{separators[0]}{line[3:]}"])  # MSH-1 is the separator itself
        elif segments and line:
            if line[3:4] != separators[0] or not _NAME.fullmatch(line[:3]):
                segments[-1].append(f"\n{line}")  # a line break that was not escaped
            elif line.startswith("ADD"):  # continues the segment before it
                segments[-1].append(line[4:])
            else:
                segments.append([line])
            if (length := length + len(line)) > MAX_LINE_CHARACTERS:
                raise UserError(
                    f"{place}: a message is longer than the limit of {MAX_LINE_CHARACTERS:,} "
                    "characters. Export the messages without their attachments."
                )
    if segments:
        yield _parsed(segments, separators)


def _parsed(segments: list[list[str]], separators: str) -> list[Segment]:
    # `hl7.parse` takes longer than labelling the report does, as it also splits every field.
    return [Segment("".join(pieces).split(separators[0]), separators) for pieces in segments]
