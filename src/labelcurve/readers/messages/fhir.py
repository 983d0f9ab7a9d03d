"""FHIR DiagnosticReports in JSON: a Bundle, NDJSON, or a folder of either."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from labelcurve.errors import UserError
from labelcurve.readers.faults import Faults
from labelcurve.readers.messages.fhir_json import Resource, resources_in
from labelcurve.readers.messages.fhir_text import document_text, listed, other_text, resolve
from labelcurve.readers.messages.files import ending_in, message_files, openings
from labelcurve.readers.messages.versions import Status, Version, message_table
from labelcurve.readers.source_settings import ReportFile
from labelcurve.readers.tables.report_table import ReportTable
from labelcurve.readers.tables.spool import Spool, open_spool

FHIR_ENDINGS = (".ndjson", ".jsonl", ".json")
MEMBER = ending_in(FHIR_ENDINGS)
_TYPE = re.compile(rb'"resourceType"\s*:\s*"[A-Z]')
_STATUS = dict.fromkeys(("registered", "partial", "preliminary", "modified"), Status.PRELIMINARY)
_STATUS |= dict.fromkeys(("amended", "corrected", "appended"), Status.CORRECTED)
_STATUS |= dict.fromkeys(("cancelled", "entered-in-error"), Status.WITHDRAWN)
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, OverflowError)


def is_fhir(path: Path) -> bool:
    starts = islice(openings(path, MEMBER), 3)  # past a manifest or a log
    return any(start[:1] in b"{[" and _TYPE.search(start) for start in starts)


def read_fhir(path: Path, file: ReportFile) -> ReportTable:
    def versions(faults: Faults) -> Iterator[Version]:
        unread = 0
        # A report may come before the Observation or Binary that holds its text.
        with open_spool() as reports, open_spool() as linked:
            _sort_resources(path, reports, linked, faults)
            for number, ((url, report),) in enumerate(reports.groups(), 1):
                try:
                    document = document_text(report, linked)
                    unread += bool(report.get("presentedForm")) and not document
                    text = document or other_text(report, linked)
                    yield _version(number, url, report, text, linked)
                except _MALFORMED:
                    faults.add(f"{path}, report {number}: not a valid DiagnosticReport.")
        faults.warn(
            unread,
            "report",
            "The presentedForm of {} is a PDF, an image or a link, so only the conclusion or "
            "summary was read, if there is one. Export the reports as text.",
        )

    return message_table(path, "FHIR DiagnosticReports", versions, file)


def _sort_resources(path: Path, reports: Spool, linked: Spool, faults: Faults) -> None:
    others: Counter[str] = Counter()
    count, continued = 0, []
    for place, opener in message_files(path, MEMBER):
        for url, resource in resources_in(opener, place, path):
            kind = str(resource.get("resourceType", ""))
            if kind == "DiagnosticReport":
                reports.add(count := count + 1, (url, resource))
            elif kind == "Bundle":
                continued.append("'relation': 'next'" in str(resource.get("link")))
            elif resource.get("valueString") or kind == "Binary":
                for name in filter(None, (url, f"{kind}/{resource.get('id')}")):
                    linked.add(name, resource)
            else:
                others[kind if re.fullmatch("[A-Z][A-Za-z]{3,40}", kind) else "other"] += 1
    if not count:
        raise UserError(
            f"{path} holds no FHIR DiagnosticReport. Export those resources or, if it is a "
            "table of reports, pass --format table."
        )
    if others:
        kinds = ", ".join(f"{number:,} {kind}" for kind, number in others.most_common(10))
        faults.notes.append(f"Not read, since they are not DiagnosticReports: {kinds}.")
    if continued and all(continued):
        faults.warnings.append(
            "The last page of a FHIR search is missing. Save all pages in a folder, and name that."
        )


def _version(number: int, url: str, report: Resource, text: str, linked: Spool) -> Version:
    patient = _patient(report, linked)
    identifiers = listed(report, "identifier")
    accession = next((each for each in identifiers if "ACSN" in str(each.get("type"))), {})
    identifier = accession or identifiers[0]
    own = str(report.get("id") or _last_part(url))
    # A correction is the same resource again, or a new one with the same identifier and code.
    code = listed(report.get("code") or {}, "coding")[0].get("code", "")
    key = (
        (identifier.get("system", ""), identifier["value"], code)
        if identifier.get("value")
        else (own, "" if own else str(number))
    )
    if own and (earlier := linked.get(("key", own, patient))):
        key = earlier[0]
    linked.add(("key", own, patient), key)
    issued = (report.get("meta") or {}).get("lastUpdated") or report.get("issued") or ""
    date = report.get("effectiveDateTime") or report.get("effectivePeriod", {}).get("start")
    return Version(
        number,
        (patient, *key),
        own or str(identifier.get("value") or number),
        patient,
        text.strip().encode(errors="replace").decode(),
        (date or report.get("issued") or "")[:10],
        str(identifier.get("value", "")),
        _STATUS.get(report.get("status", ""), Status.FINAL),
        _in_utc(issued),
        adds=report.get("status") == "appended",
    )


def _patient(report: Resource, linked: Spool) -> str:
    subject = report.get("subject") or {}
    reference = subject.get("reference", "")
    if reference.startswith("#"):  # a name that holds within this report only
        return str(listed(resolve(reference, report, linked), "identifier")[0].get("value", ""))
    return _last_part(reference) or str(subject.get("identifier", {}).get("value", ""))


def _in_utc(instant: str) -> str:
    return (
        datetime.fromisoformat(instant).astimezone(UTC).isoformat() if "T" in instant else instant
    )


def _last_part(reference: str) -> str:
    """`Patient/7`, its full URL and `Patient/7/_history/2` all give 7."""
    return re.split("[/:|=]", reference.partition("/_history")[0])[-1]
