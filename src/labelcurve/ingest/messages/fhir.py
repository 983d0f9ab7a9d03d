"""FHIR DiagnosticReports or DocumentReferences in JSON: a Bundle, NDJSON, or a folder of either."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from labelcurve.core.errors import UserError
from labelcurve.ingest.faults import Faults
from labelcurve.ingest.messages.fhir_json import resources_in
from labelcurve.ingest.messages.fhir_links import last_part
from labelcurve.ingest.messages.fhir_text import LINKED_TYPES, written_results
from labelcurve.ingest.messages.fhir_versions import Entry, versions_of
from labelcurve.ingest.messages.files import ending_in, message_files, openings
from labelcurve.ingest.messages.table import message_table
from labelcurve.ingest.messages.versions import Version
from labelcurve.ingest.source_settings import ReportFile
from labelcurve.ingest.tables.report_table import ReportTable
from labelcurve.ingest.tables.spool import Spool, open_spool

FHIR_ENDINGS = (".ndjson", ".jsonl", ".json")
MEMBER = ending_in(FHIR_ENDINGS)
# Also after a comment or a Markdown fence, which is then refused and not read as a report.
_JSON = re.compile(rb"((#|//|```).*\s+){0,5}[{[]")
_TYPE = re.compile(rb'"resourceType"\s*:\s*"[A-Z]')
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, OverflowError)
_REPORT, _DOCUMENT = "DiagnosticReport", "DocumentReference"


def is_fhir(path: Path) -> bool:
    starts = islice(openings(path, MEMBER), 3)  # past a manifest or a log
    return any(_JSON.match(start) and _TYPE.search(start) for start in starts)


def read_fhir(path: Path, file: ReportFile) -> ReportTable:
    def versions(faults: Faults) -> Iterator[Version]:
        tally: Counter[str] = Counter()
        # A report may come before the Observation or Binary that holds its text.
        with open_spool() as reports, open_spool() as documents, open_spool() as linked:
            kind = _sort_resources(path, {_REPORT: reports, _DOCUMENT: documents}, linked, faults)
            for history in (reports if kind == _REPORT else documents).groups():
                try:
                    yield from versions_of(history, linked, tally)
                except _MALFORMED:
                    faults.add(f"{path}, report {history[0].number}: not a valid {kind}.")
        faults.note(
            tally["withdrawn"], "Observation", "Left out {} that the sender cancelled or withdrew."
        )
        faults.note(
            tally["values"], "Observation", "Not read: {} with a code or a number, not text."
        )

    return message_table(path, "FHIR DiagnosticReports", versions, file)


def _sort_resources(path: Path, reports: dict[str, Spool], linked: Spool, faults: Faults) -> str:
    """Returns the type that is read. Servers list a report under both, so it is only one."""
    counts: Counter[str] = Counter()
    continued = []
    for place, opener in message_files(path, MEMBER):
        for url, resource in resources_in(opener, place, path):
            kind = str(resource.get("resourceType", ""))
            if kind == "Bundle":
                continued.append("'relation': 'next'" in str(resource.get("link")))
                continue
            try:
                is_text = kind == "Binary" or (kind == "Observation" and written_results(resource))
            except _MALFORMED as error:
                raise UserError(f"{place} holds an Observation that is not valid.") from error
            if not is_text:
                counts[kind if re.fullmatch("[A-Z][A-Za-z]{3,40}", kind) else "other"] += 1
            if kind in reports:
                name = str(resource.get("id") or last_part(url))
                reports[kind].add(name or counts[kind], Entry(counts[kind], name, resource))
            if kind in LINKED_TYPES:
                for name in filter(None, (url, f"{kind}/{resource.get('id')}")):
                    linked.add(name, resource)
    read = next((kind for kind in reports if counts[kind]), None)
    if read is None:
        raise UserError(
            f"{path} holds no FHIR DiagnosticReport or DocumentReference.",
            "Export those resources or, if it is a table of reports, pass --format table.",
        )
    del counts[read]
    if counts:
        kinds = ", ".join(f"{number:,} {kind}" for kind, number in counts.most_common(10))
        faults.notes.append(f"Not read, since they are not {read}s: {kinds}.")
    if continued and all(continued):
        faults.warnings.append(
            "The last page of a FHIR search is missing. Save all pages in a folder, and name that."
        )
    return read
