"""HTML as plain text."""

import re
from html.parser import HTMLParser

CELL_END = "\x1f"

_BLOCKS = str.split("p div li ul ol dl dt dd h1 h2 h3 h4 h5 h6 hr pre blockquote section table tr")
_UNSHOWN = str.split("head style script title xml")
_OTHERS = str.split(
    "html body meta link br td th thead tbody tfoot caption col colgroup span font a b i u s em "
    "strong sub sup small big center img strike ins del mark code tt nobr article main header "
    r"footer label [a-z]\w?:\w+"
)
# Only real tags count, so that "<5 mm", "<a third" and "<NAME>" stay in the text.
TAG = re.compile(
    rf"</?(?:{'|'.join(_BLOCKS + _UNSHOWN + _OTHERS)})"
    r"""(?:\s+(?:[\w:-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+)|nowrap|border|noshade|x:\w+))*"""
    r"\s*/?>|<(?:!--|!doctype|!\[(?:if|endif)\b|\?xml)",
    re.IGNORECASE,
)
_BREAKS_OF_ITS_OWN = re.compile(r"<(?:br|p|li|td)\b", re.IGNORECASE)


def join_cells(text: str) -> str:
    """A table's row becomes one line: "Effusion: none" for two cells, else with bars between."""
    lines = []
    for line in text.split("\n"):
        cells = [" ".join(part.split()) for part in line.split(CELL_END) if part.strip()]
        if len(cells) == 2:
            lines.append((" " if cells[0][-1] in ":.?" else ": ").join(cells))
        else:
            lines.append(" | ".join(cells))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


class TextParser(HTMLParser):
    def __init__(self, keep_newlines: bool) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._keep_newlines = keep_newlines
        self._unshown = ""
        self._in_pre = self._in_cell = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _UNSHOWN or tag == "body":
            self._unshown = "" if tag == "body" else self._unshown or tag
        elif tag == "br":
            self.parts.append("\n")
        elif tag == "sup":
            self.parts.append("^")  # or 10 to the 3 would read 103
        else:
            self._boundary(tag, opens=True)

    def parse_marked_section(self, i: int, report: int = 1) -> int:
        """Such as Word's <![if ...]>. The standard library raises on those it does not know."""
        return self.parse_bogus_comment(i, bool(report))

    def handle_endtag(self, tag: str) -> None:
        if tag == self._unshown:
            self._unshown = ""
        self._boundary(tag, opens=False)

    def handle_data(self, data: str) -> None:
        if not self._unshown:
            kept = self._keep_newlines or self._in_pre
            text = data if kept else data.replace("\n", " ")
            if text.strip(" ") or self._in_line():
                self.parts.append(text)

    def _in_line(self) -> bool:
        return bool(self.parts) and not self.parts[-1].endswith("\n")

    def _boundary(self, tag: str, opens: bool) -> None:
        if tag == "pre":
            self._in_pre = opens
        if tag in ("td", "th", "tr", "table"):
            self._in_cell = opens and tag in ("td", "th")
        if tag in ("td", "th"):
            self.parts.append(CELL_END)
        elif tag in _BLOCKS and self._in_line():
            # Word wraps each cell in a paragraph, which must not part it from its row.
            self.parts.append("\r" if self._in_cell else "\n")

    def take(self) -> str:
        text, self.parts = "".join(self.parts), []
        text = re.sub(rf"(?<={CELL_END})[ \r]+|(?<![ \r])[ \r]+(?={CELL_END})", "", text)
        return join_cells(text.replace("\r", "\n"))


def html_to_text(html: str) -> str:
    lower = html.lower()

    def escaped(sign: re.Match[str]) -> str:
        tag = TAG.match(html, sign.start())
        name = tag[0].strip("<>").lower() if tag else ""
        return "<" if tag and name not in unclosed else "&lt;"

    # Unclosed, as in the placeholder <TITLE>, these would hide the rest of the report.
    unclosed = {tag for tag in _UNSHOWN if f"</{tag}" not in lower and "<body" not in lower}
    unclosed |= {"!--"} if "-->" not in html else set()
    parser = TextParser(keep_newlines=not _BREAKS_OF_ITS_OWN.search(html))
    parser.feed(re.sub("<", escaped, html))
    parser.close()
    return parser.take()
