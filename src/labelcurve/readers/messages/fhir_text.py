"""The text of a DiagnosticReport, wherever it keeps it."""

import re

from labelcurve.readers.messages.fhir_json import Resource
from labelcurve.readers.messages.files import embedded_text
from labelcurve.readers.tables.html_text import html_to_text
from labelcurve.readers.tables.rich_text import without_formatting
from labelcurve.readers.tables.spool import Spool

_TEXT_TYPES = ("text/plain", "html", "rtf", "text/")  # the first that a report has is read


def listed(resource: Resource, name: str) -> list[Resource]:
    return resource.get(name) or [{}]


def resolve(reference: str, report: Resource, linked: Spool) -> Resource:
    if reference.startswith("#"):
        return next((r for r in report.get("contained", ()) if r.get("id") == reference[1:]), {})
    short = "/".join(reference.partition("/_history")[0].split("/")[-2:])
    return (linked.get(reference) or linked.get(short) or [{}])[-1]


def document_text(report: Resource, linked: Spool) -> str:
    """The report as issued. Attachments of different types are copies; of one type, parts."""
    forms = [
        form if form.get("data") else form | resolve(form.get("url", ""), report, linked)
        for form in report.get("presentedForm") or ()
    ]
    for wanted in _TEXT_TYPES:
        texts = []
        for form in forms:
            kind = form.get("contentType", "text/plain").lower()
            if wanted in kind:
                charset = re.search(r'charset\s*=\s*"?([\w-]+)', kind)
                texts.append(embedded_text(form.get("data", ""), charset[1] if charset else None))
        if text := "\n".join(dict.fromkeys(texts)).strip():
            return text
    return ""


def other_text(report: Resource, linked: Spool) -> str:
    """Without a document: the written results and the conclusion, or else the narrative."""
    results = [
        resolve(each.get("reference", ""), report, linked) for each in listed(report, "result")
    ]
    parts = [(_name(each), each["valueString"]) for each in results if each.get("valueString")]
    conclusion = report.get("conclusion") or ""
    if parts and not any(conclusion in text for _, text in parts):
        parts.append(("CONCLUSION", conclusion))
    if parts:
        return "\n".join(f"{name}: {without_formatting(text)}" for name, text in parts)
    narrative = report.get("text") or {}
    page = html_to_text(narrative.get("div", ""))
    # Only a narrative that is more than a rendering of the fields adds to the conclusion.
    if not conclusion or (narrative.get("status") == "additional" and conclusion in page):
        return (
            "" if narrative.get("status") == "empty" or page.startswith("Generated Narr") else page
        )
    return without_formatting(conclusion)


def _name(observation: Resource) -> str:
    code = observation.get("code") or {}
    return str(code.get("text") or listed(code, "coding")[0].get("display") or "FINDINGS").upper()
