"""rules@NAME: a labeler's answers on the test reports."""

from labelcurve.core import layout
from labelcurve.core.errors import UserError
from labelcurve.core.sections import SectionSettings
from labelcurve.core.study import Study
from labelcurve.labelers import outside_labelers as labelers
from labelcurve.labelers.baseline import answers_of, save_baseline
from labelcurve.labelers.from_file import check_ids_differ_between_sources
from labelcurve.labelers.language_model.labeler import LanguageModelLabeler
from labelcurve.labelers.outline import asks_about_tests
from labelcurve.stages.runtime import stage


@stage
def main(study: Study, name: str) -> None:
    settings, tested = labelers.labeler_settings(study, name), study.dataset().tested
    findings = labelers.study_findings(study, tested.label_names)
    kept = layout.baseline_answers(name)
    if asks_about_tests(study):  # the folder is then an output of every labeler's stage
        (study / kept).mkdir(parents=True, exist_ok=True)
    with labelers.naming(name):
        if settings.llm:
            model = labelers.language_model(study, settings.llm, findings, kept, tested.reports)
            labeler = LanguageModelLabeler(model, study.settings("sections", SectionSettings))
            estimate = model.estimate(labeler.questions(tested.reports))
            labelers.announce(name, estimate)
            answers = answers_of(labeler, tested, findings)
            record = labelers.finished_record(study, model, estimate.questions)
        elif settings.file:
            check_ids_differ_between_sources(tested.reports)
            file = settings.file_labeler(study.root, tested.reports, findings)
            missing = sum(report.id not in file.rows for report in tested.reports)
            if missing:
                raise UserError(
                    f"{settings.file} has no row for {missing:,} of the {len(tested):,} test "
                    "reports. Run that labeler on them all: it is scored on the same reports as "
                    "the models."
                )
            answers, record = answers_of(file, tested, findings), {"kind": "file"}
        else:
            answers = answers_of(settings.rule_labeler(study.root), tested, findings)
            record = {"kind": "rules"}
    save_baseline(answers, tested, record, study / layout.RULES / f"{name}.npz")
