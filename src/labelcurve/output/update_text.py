"""What an update changed, in words. It may reach a log, so it names no patient."""

from collections.abc import Iterator

from labelcurve.core import layout
from labelcurve.core.counts import counted, listed
from labelcurve.core.versions import Intake
from labelcurve.evaluation.drift import FEWEST_COMPARED
from labelcurve.ingest.update_record import Drift, Update


def update_lines(update: Update) -> list[str]:
    intake, size = update.intake, counted(update.n_reports, "report")
    if not update.number:
        return [f"Nothing is new. The archive still has {size}.", *_left_out(intake)]
    added = f"{counted(intake.n_new, 'new report')} and {intake.n_corrected:,} corrected"
    lines = [f"Update {update.number}: {added}. The archive now has {size}."]
    lines += _left_out(intake)
    lines += _doubts(intake)
    if update.n_to_reread:
        lines.append(
            f"Experts had answered {counted(update.n_to_reread, 'corrected report')}. Those "
            "answers are kept with the earlier text, and the model answers for the new one until "
            "someone reads it. `labelcurve next --for review` hands these out first."
        )
    if update.labeler:
        lines.append(f"Labelled with the {update.labeler}.")
    lines += _patients(update)
    lines += _drift(update.drift, update.number)
    return lines


def _left_out(intake: Intake) -> Iterator[str]:
    if intake.n_known:
        yield f"Left out {counted(intake.n_known, 'row')} that the archive had already."
    if intake.n_outdated:
        yield f"Of those, {intake.n_outdated:,} had a text that was corrected since."
    if intake.n_without_text:
        yield f"Left out {counted(intake.n_without_text, 'row')} without text."


def _doubts(intake: Intake) -> Iterator[str]:
    if intake.n_sharing_id:
        yield (
            f"Kept both versions for {counted(intake.n_sharing_id, 'report')} with an earlier "
            "report's id: the patients differ, several reports have that id, or the new text "
            "may be only an addendum or a part."
        )
    if not intake.has_ids:
        yield "The file has no report ids, so it corrects nothing. Name a column with --id."
    if intake.n_new and not intake.has_patients:
        yield "The file names no patients. If it has such a column, name it with --patient."
    if intake.n_new and not intake.has_dates:
        yield "The file has no dates. If it has such a column, name it with --date."


def _patients(update: Update) -> Iterator[str]:
    if update.newly_positive:
        counts = (f"{count:,} for {name}" for name, count in update.newly_positive.items())
        yield f"Newly positive patients: {listed(counts)}."
    if any(update.newly_positive.values()):
        yield f"They are listed in {layout.newly_positive(update.number).as_posix()}."


def _drift(drift: Drift | None, number: int) -> Iterator[str]:
    if drift is None:
        yield f"Drift was not tested: that takes {FEWEST_COMPARED} patients on each side."
        return
    compared = f"{drift.n_new:,} new reports with {drift.n_earlier:,} earlier ones"
    if not drift.found:
        tested = "the wording or the model's answers" if drift.rates else "the wording"
        yield f"No drift in {tested}, comparing {compared}."
        return
    yield f"Drift, comparing {compared}:"
    if drift.n_words:
        words = layout.changed_words(number).as_posix()
        yield f"  The use of {counted(drift.n_words, 'word')} has changed. See {words}."
    for rate in drift.rates:
        if rate.changed:
            yield f"  {rate.label}: {rate.new:.1%} of reports, against {rate.earlier:.1%} before."
