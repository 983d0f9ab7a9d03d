# Written from params.yaml by `labelcurve run`, unless you edit it. Checksum: 739578608f1adbe4
# `persist` keeps the last results if a stage fails: DVC would delete them before it starts.
# Outputs under data/ with `cache: false` hold report text. Git ignores them, `dvc push` does not
# send them, and `dvc pull` does not look for them: each clone makes them from its own inputs/.
stages:
  # Checks all params first. DVC does not follow imports, so data/plan/MODEL.json lists the
  # hashes of the code and files that each model reads: editing one model retrains only it.
  # data/plan/runtime.json does the same for the few modules that every stage imports.
  plan:
    cmd: python src/run_stage.py plan
    deps: [src/labelcurve]
    params: [fetch, sources, pool, sections, split, sample, grid, models, rules, evaluate,
      forecast, final, verify, simulate, report, share_text]
    outs: [data/plan]

  fetch:
    cmd: python src/run_stage.py fetch
    deps: [src/labelcurve/ingest, src/labelcurve/stages/fetch.py, data/plan/runtime.json]
    params: [fetch]
    outs:
      # Kept between runs, so that a copy put here is never deleted.
      - data/raw/NLMCXR_reports.tgz: {cache: false, persist: true}

  prepare:
    cmd: python src/run_stage.py prepare
    deps: [src/labelcurve/annotation/batch_texts.py, src/labelcurve/annotation/contents.py,
      src/labelcurve/annotation/definitions.py, src/labelcurve/annotation/labels.py,
      src/labelcurve/annotation/ledger.py, src/labelcurve/annotation/ledger_files.py,
      src/labelcurve/annotation/positives_only.py, src/labelcurve/annotation/preparation.py,
      src/labelcurve/annotation/records.py, src/labelcurve/annotation/recovery.py,
      src/labelcurve/annotation/repeats.py, src/labelcurve/annotation/sheets.py,
      src/labelcurve/annotation/source_labels.py,
      src/labelcurve/annotation/unlabelled_sample.py, src/labelcurve/annotation/unsure.py,
      src/labelcurve/core, src/labelcurve/ingest, src/labelcurve/stages/prepare.py,
      data/plan/runtime.json, inputs, ledger, data/raw/NLMCXR_reports.tgz]
    params: [sources, pool, sections, split]
    outs:
      - data/prepared/corpus.jsonl: {cache: false}
      - data/prepared/pool.jsonl: {cache: false}
      - data/prepared/added.jsonl: {cache: false}
      - data/prepared/unsure.jsonl: {cache: false}
      - data/prepared/split.npz
      - metrics/audit.json: {cache: false, persist: true}

  sample:
    matrix:
      size: ${grid.sizes}
    cmd: python src/run_stage.py sample ${item.size}
    deps: [src/labelcurve/stages/sample.py, data/plan/runtime.json, data/prepared/corpus.jsonl,
      data/prepared/split.npz]
    params: [sample]
    outs: ["data/samples/${item.size}.npz"]

  train:
    matrix:
      model: ${grid.models}
      size: ${grid.sizes}
    cmd: python src/run_stage.py train ${item.model} ${item.size}
    deps: ["src/labelcurve/labelers/models/${item.model}.py", "data/plan/${item.model}.json",
      "data/samples/${item.size}.npz", data/prepared/corpus.jsonl, data/prepared/pool.jsonl,
      data/prepared/split.npz]
    params: ["models.${item.model}"]
    outs:
      - data/models/${item.model}/${item.size}
      - data/predictions/${item.model}/${item.size}.npz

  rules:
    matrix:
      name: ${grid.rules}
    cmd: python src/run_stage.py rules ${item.name}
    deps: [src/labelcurve/core, src/labelcurve/ingest, src/labelcurve/labelers/answer_table.py,
      src/labelcurve/labelers/asked_for.py, src/labelcurve/labelers/baseline.py,
      src/labelcurve/labelers/columns.py, src/labelcurve/labelers/from_file.py,
      src/labelcurve/labelers/labeler.py, src/labelcurve/labelers/language_model/asking.py,
      src/labelcurve/labelers/language_model/cache.py,
      src/labelcurve/labelers/language_model/completions.py,
      src/labelcurve/labelers/language_model/connection.py,
      src/labelcurve/labelers/language_model/identity.py,
      src/labelcurve/labelers/language_model/in_process.py,
      src/labelcurve/labelers/language_model/labeler.py,
      src/labelcurve/labelers/language_model/numbers.py,
      src/labelcurve/labelers/language_model/on_server.py,
      src/labelcurve/labelers/language_model/probing.py,
      src/labelcurve/labelers/language_model/protocols.py,
      src/labelcurve/labelers/language_model/questions.py,
      src/labelcurve/labelers/language_model/secret.py,
      src/labelcurve/labelers/language_model/settings.py,
      src/labelcurve/labelers/language_model/spellings.py,
      src/labelcurve/labelers/matching.py, src/labelcurve/labelers/outline.py,
      src/labelcurve/labelers/outside_labelers.py, src/labelcurve/labelers/rule_labeler.py,
      src/labelcurve/labelers/rules/context.py, src/labelcurve/labelers/rules/engine.py,
      src/labelcurve/labelers/rules/escapes.py, src/labelcurve/labelers/rules/headings.py,
      src/labelcurve/labelers/rules/located_yaml.py,
      src/labelcurve/labelers/rules/ruleset.py, src/labelcurve/labelers/rules/schema.py,
      src/labelcurve/labelers/rules/sets/chexpert.yaml,
      src/labelcurve/labelers/rules/sets/english.yaml,
      src/labelcurve/labelers/rules/sets/rules.yaml,
      src/labelcurve/labelers/rules/starter.py, src/labelcurve/labelers/rules/terms.py,
      src/labelcurve/labelers/rules/tree.py, src/labelcurve/labelers/rules/word_order.py,
      src/labelcurve/labelers/starts.py, src/labelcurve/labelers/wordings.py,
      src/labelcurve/stages/rules.py, data/plan/runtime.json, data/prepared/corpus.jsonl,
      data/prepared/split.npz]
    params: ["rules.${item.name}"]
    outs:
      - data/rules/${item.name}.npz

  evaluate:
    matrix:
      model: ${grid.models}
    cmd: python src/run_stage.py evaluate ${item.model}
    deps: [src/labelcurve/evaluation, src/labelcurve/labelers/outline.py,
      src/labelcurve/labelers/starts.py, src/labelcurve/stages/evaluate.py,
      data/plan/runtime.json, "data/predictions/${item.model}"]
    params: [grid.sizes, evaluate]
    outs: ["data/scores/${item.model}"]

  collect:
    cmd: python src/run_stage.py collect
    deps: [src/labelcurve/core, src/labelcurve/evaluation, src/labelcurve/ingest,
      src/labelcurve/labelers/columns.py, src/labelcurve/labelers/matching.py,
      src/labelcurve/labelers/outline.py, src/labelcurve/labelers/starts.py,
      src/labelcurve/labelers/training/calibration.py, src/labelcurve/stages/collect.py,
      data/plan/runtime.json, data/scores, data/predictions, data/rules]
    params: [grid, evaluate]
    metrics:
      - metrics/summary.json: {cache: false, persist: true}
    outs:
      - data/tables
      - metrics/curve.csv: {cache: false, persist: true}
      - metrics/scores.csv: {cache: false, persist: true}
      - metrics/differences.csv: {cache: false, persist: true}
      - metrics/rules.csv: {cache: false, persist: true}
      - metrics/baselines.csv: {cache: false, persist: true}
      - metrics/hedging.csv: {cache: false, persist: true}
      - plots/points/learning.csv: {cache: false, persist: true}
      - plots/points/pr.csv: {cache: false, persist: true}

  rounds:
    cmd: python src/run_stage.py rounds
    deps: [src/labelcurve/annotation/contents.py, src/labelcurve/annotation/definitions.py,
      src/labelcurve/annotation/ledger.py, src/labelcurve/annotation/ledger_files.py,
      src/labelcurve/annotation/positives_only.py, src/labelcurve/annotation/records.py,
      src/labelcurve/core, src/labelcurve/curves/rounds.py,
      src/labelcurve/curves/rounds_curve.py, src/labelcurve/curves/training.py,
      src/labelcurve/curves/verification_reads.py, src/labelcurve/evaluation,
      src/labelcurve/ingest, src/labelcurve/labelers/columns.py,
      src/labelcurve/labelers/matching.py, src/labelcurve/labelers/models/classifier.py,
      src/labelcurve/labelers/outline.py, src/labelcurve/labelers/starts.py,
      src/labelcurve/labelers/training/cross_fitting.py,
      src/labelcurve/labelers/training/recipe.py, src/labelcurve/stages/rounds.py,
      data/plan/runtime.json, "data/plan/${final.model}.json", data/prepared/corpus.jsonl,
      data/prepared/pool.jsonl, data/prepared/added.jsonl, data/prepared/split.npz]
    params: [final.model, "models.${final.model}", sample, evaluate]
    outs:
      - data/rounds
      - metrics/rounds.csv: {cache: false, persist: true}

  descriptions:
    cmd: python src/run_stage.py studies/descriptions/curve.py
    deps: [src/labelcurve/annotation/picking.py, src/labelcurve/core,
      src/labelcurve/curves/forecast/checked.py, src/labelcurve/curves/forecast/curve.py,
      src/labelcurve/curves/forecast/families.py, src/labelcurve/curves/forecast/fit.py,
      src/labelcurve/curves/forecast/goal.py, src/labelcurve/curves/forecast/in_words.py,
      src/labelcurve/curves/forecast/results.py, src/labelcurve/curves/forecast/settings.py,
      src/labelcurve/curves/forecast/typed_numbers.py,
      src/labelcurve/evaluation/bootstrap.py, src/labelcurve/evaluation/estimate.py,
      src/labelcurve/evaluation/evaluation.py, src/labelcurve/evaluation/precision.py,
      src/labelcurve/evaluation/scored_runs.py, src/labelcurve/evaluation/tables.py,
      src/labelcurve/ingest, src/labelcurve/labelers/asked_for.py,
      src/labelcurve/labelers/descriptions/closeness.py,
      src/labelcurve/labelers/descriptions/encoder.py,
      src/labelcurve/labelers/descriptions/encoder_files.py,
      src/labelcurve/labelers/descriptions/plain_bert.py,
      src/labelcurve/labelers/descriptions/scorer.py,
      src/labelcurve/labelers/descriptions/similarity.py,
      src/labelcurve/labelers/descriptions/statements.py,
      src/labelcurve/labelers/descriptions/topics.py,
      src/labelcurve/labelers/models/classifier.py,
      src/labelcurve/labelers/models/guided.py, src/labelcurve/labelers/models/linear.py,
      src/labelcurve/labelers/models/neural/pretrained.py,
      src/labelcurve/labelers/models/terms/aside_terms.py,
      src/labelcurve/labelers/models/terms/background.py,
      src/labelcurve/labelers/models/terms/described.py,
      src/labelcurve/labelers/models/terms/files.py,
      src/labelcurve/labelers/models/terms/hints.py,
      src/labelcurve/labelers/models/terms/kept_work.py,
      src/labelcurve/labelers/models/terms/lessons.py,
      src/labelcurve/labelers/models/terms/logistic.py,
      src/labelcurve/labelers/models/terms/max_pooling.py,
      src/labelcurve/labelers/models/terms/outside_answers.py,
      src/labelcurve/labelers/models/terms/ruled_sentences.py,
      src/labelcurve/labelers/models/terms/start.py,
      src/labelcurve/labelers/models/terms/topic_terms.py,
      src/labelcurve/labelers/models/terms/trust.py,
      src/labelcurve/labelers/models/terms/vocabulary.py,
      src/labelcurve/labelers/models/terms/whole_report.py, src/labelcurve/labelers/rules,
      src/labelcurve/labelers/starts.py, src/labelcurve/labelers/training/recipe.py,
      src/labelcurve/labelers/wordings.py, src/labelcurve/output/report/canvas.py,
      src/labelcurve/output/report/formatting.py, src/labelcurve/stages/runtime.py,
      studies/descriptions/curve.py, studies/descriptions/findings.csv,
      data/raw/NLMCXR_reports.tgz]
    outs:
      - metrics/descriptions.csv: {cache: false, persist: true}
      - plots/descriptions.png: {cache: false, persist: true}

  crossfit:
    cmd: python src/run_stage.py crossfit
    deps: [src/labelcurve/core/asides.py, src/labelcurve/core/evidence.py,
      src/labelcurve/core/identifiers.py, src/labelcurve/core/markup.py,
      src/labelcurve/core/migrations/sections.py,
      src/labelcurve/core/migrations/starter_rules.py,
      src/labelcurve/core/parser/document.py, src/labelcurve/core/parser/english.yaml,
      src/labelcurve/core/parser/headings.py, src/labelcurve/core/parser/phrases.py,
      src/labelcurve/core/parser/sentences.py, src/labelcurve/core/parser/settings.py,
      src/labelcurve/core/parser/spelling.py, src/labelcurve/core/parser/words.py,
      src/labelcurve/core/predictions.py, src/labelcurve/core/quantities.py,
      src/labelcurve/core/sections.py, src/labelcurve/core/tidying.py,
      src/labelcurve/labelers/asked_for.py, src/labelcurve/labelers/mentions/blend.py,
      src/labelcurve/labelers/mentions/candidates.py,
      src/labelcurve/labelers/mentions/choice_mentions.py,
      src/labelcurve/labelers/mentions/choice_names.py,
      src/labelcurve/labelers/mentions/context.py,
      src/labelcurve/labelers/mentions/counts.py,
      src/labelcurve/labelers/mentions/finder.py,
      src/labelcurve/labelers/mentions/number_mentions.py,
      src/labelcurve/labelers/mentions/options.py,
      src/labelcurve/labelers/mentions/priors.py,
      src/labelcurve/labelers/mentions/question.py,
      src/labelcurve/labelers/mentions/ranker.py,
      src/labelcurve/labelers/mentions/reading.py,
      src/labelcurve/labelers/mentions/slips.py, src/labelcurve/labelers/mentions/totals.py,
      src/labelcurve/labelers/mentions/training.py,
      src/labelcurve/labelers/mentions/weights.py,
      src/labelcurve/labelers/models/classifier.py,
      src/labelcurve/labelers/rules/context.py, src/labelcurve/labelers/rules/engine.py,
      src/labelcurve/labelers/rules/escapes.py, src/labelcurve/labelers/rules/headings.py,
      src/labelcurve/labelers/rules/located_yaml.py,
      src/labelcurve/labelers/rules/ruleset.py, src/labelcurve/labelers/rules/schema.py,
      src/labelcurve/labelers/rules/sets/chexpert.yaml,
      src/labelcurve/labelers/rules/sets/english.yaml,
      src/labelcurve/labelers/rules/sets/rules.yaml,
      src/labelcurve/labelers/rules/starter.py, src/labelcurve/labelers/rules/terms.py,
      src/labelcurve/labelers/rules/tree.py, src/labelcurve/labelers/rules/word_order.py,
      src/labelcurve/labelers/training/cross_fitting.py,
      src/labelcurve/labelers/training/recipe.py,
      src/labelcurve/labelers/training/stopping.py, src/labelcurve/labelers/wordings.py,
      src/labelcurve/stages/crossfit.py, data/plan/runtime.json,
      "data/plan/${final.model}.json", data/prepared/corpus.jsonl, data/prepared/pool.jsonl,
      data/prepared/added.jsonl, data/prepared/split.npz]
    params: [final.model, "models.${final.model}", sample]
    outs: [data/crossfit]

  final:
    cmd: python src/run_stage.py final
    deps: [src/labelcurve/annotation/batch_texts.py, src/labelcurve/annotation/contents.py,
      src/labelcurve/annotation/definitions.py, src/labelcurve/annotation/labels.py,
      src/labelcurve/annotation/ledger.py, src/labelcurve/annotation/ledger_files.py,
      src/labelcurve/annotation/positives_only.py, src/labelcurve/annotation/preparation.py,
      src/labelcurve/annotation/records.py, src/labelcurve/annotation/repeats.py,
      src/labelcurve/annotation/sheets.py, src/labelcurve/annotation/source_labels.py,
      src/labelcurve/annotation/unlabelled_sample.py, src/labelcurve/core,
      src/labelcurve/evaluation, src/labelcurve/ingest,
      src/labelcurve/labelers/asked_for.py, src/labelcurve/labelers/labeler.py,
      src/labelcurve/labelers/mentions/blend.py,
      src/labelcurve/labelers/mentions/candidates.py,
      src/labelcurve/labelers/mentions/choice_mentions.py,
      src/labelcurve/labelers/mentions/choice_names.py,
      src/labelcurve/labelers/mentions/combining.py,
      src/labelcurve/labelers/mentions/context.py,
      src/labelcurve/labelers/mentions/counts.py,
      src/labelcurve/labelers/mentions/finder.py,
      src/labelcurve/labelers/mentions/number_mentions.py,
      src/labelcurve/labelers/mentions/options.py,
      src/labelcurve/labelers/mentions/priors.py,
      src/labelcurve/labelers/mentions/question.py,
      src/labelcurve/labelers/mentions/ranker.py,
      src/labelcurve/labelers/mentions/reading.py,
      src/labelcurve/labelers/mentions/slips.py, src/labelcurve/labelers/mentions/totals.py,
      src/labelcurve/labelers/mentions/training.py,
      src/labelcurve/labelers/mentions/weights.py, src/labelcurve/labelers/model_folder.py,
      src/labelcurve/labelers/models/classifier.py,
      src/labelcurve/labelers/rules/context.py, src/labelcurve/labelers/rules/engine.py,
      src/labelcurve/labelers/rules/escapes.py, src/labelcurve/labelers/rules/headings.py,
      src/labelcurve/labelers/rules/located_yaml.py,
      src/labelcurve/labelers/rules/ruleset.py, src/labelcurve/labelers/rules/schema.py,
      src/labelcurve/labelers/rules/sets/chexpert.yaml,
      src/labelcurve/labelers/rules/sets/english.yaml,
      src/labelcurve/labelers/rules/sets/rules.yaml,
      src/labelcurve/labelers/rules/starter.py, src/labelcurve/labelers/rules/terms.py,
      src/labelcurve/labelers/rules/tree.py, src/labelcurve/labelers/rules/word_order.py,
      src/labelcurve/labelers/training/calibration.py,
      src/labelcurve/labelers/training/cross_fitting.py,
      src/labelcurve/labelers/training/held_out.py,
      src/labelcurve/labelers/training/recipe.py,
      src/labelcurve/labelers/training/stopping.py,
      src/labelcurve/labelers/training/thresholds.py, src/labelcurve/labelers/wordings.py,
      src/labelcurve/stages/crossfit.py, src/labelcurve/stages/final.py,
      data/plan/runtime.json, "data/plan/${final.model}.json", data/crossfit,
      data/prepared/corpus.jsonl, data/prepared/added.jsonl, data/prepared/unsure.jsonl,
      data/prepared/split.npz]
    params: [final, sections]
    metrics:
      - metrics/deployed.json: {cache: false, persist: true}
    outs:
      - data/final: {persist: true}
      - data/disputed.csv: {cache: false}
      - data/found.npz
      - metrics/final_accuracy.csv: {cache: false, persist: true}
      - metrics/final.csv: {cache: false, persist: true}
      - metrics/cross_validation.csv: {cache: false, persist: true}
      - metrics/stopping.json: {cache: false, persist: true}

  agreement:
    cmd: python src/run_stage.py agreement
    deps: [src/labelcurve/annotation/batch_texts.py, src/labelcurve/annotation/contents.py,
      src/labelcurve/annotation/definitions.py, src/labelcurve/annotation/labels.py,
      src/labelcurve/annotation/ledger.py, src/labelcurve/annotation/ledger_files.py,
      src/labelcurve/annotation/positives_only.py, src/labelcurve/annotation/preparation.py,
      src/labelcurve/annotation/records.py, src/labelcurve/annotation/repeats.py,
      src/labelcurve/annotation/sheets.py, src/labelcurve/annotation/source_labels.py,
      src/labelcurve/annotation/unlabelled_sample.py, src/labelcurve/core,
      src/labelcurve/evaluation, src/labelcurve/ingest,
      src/labelcurve/labelers/asked_for.py, src/labelcurve/labelers/labeler.py,
      src/labelcurve/labelers/mentions/blend.py,
      src/labelcurve/labelers/mentions/candidates.py,
      src/labelcurve/labelers/mentions/choice_mentions.py,
      src/labelcurve/labelers/mentions/choice_names.py,
      src/labelcurve/labelers/mentions/combining.py,
      src/labelcurve/labelers/mentions/context.py,
      src/labelcurve/labelers/mentions/counts.py,
      src/labelcurve/labelers/mentions/finder.py,
      src/labelcurve/labelers/mentions/number_mentions.py,
      src/labelcurve/labelers/mentions/options.py,
      src/labelcurve/labelers/mentions/priors.py,
      src/labelcurve/labelers/mentions/question.py,
      src/labelcurve/labelers/mentions/ranker.py,
      src/labelcurve/labelers/mentions/reading.py,
      src/labelcurve/labelers/mentions/slips.py, src/labelcurve/labelers/mentions/totals.py,
      src/labelcurve/labelers/mentions/training.py,
      src/labelcurve/labelers/mentions/weights.py, src/labelcurve/labelers/model_folder.py,
      src/labelcurve/labelers/models/classifier.py,
      src/labelcurve/labelers/rules/context.py, src/labelcurve/labelers/rules/engine.py,
      src/labelcurve/labelers/rules/escapes.py, src/labelcurve/labelers/rules/headings.py,
      src/labelcurve/labelers/rules/located_yaml.py,
      src/labelcurve/labelers/rules/ruleset.py, src/labelcurve/labelers/rules/schema.py,
      src/labelcurve/labelers/rules/sets/chexpert.yaml,
      src/labelcurve/labelers/rules/sets/english.yaml,
      src/labelcurve/labelers/rules/sets/rules.yaml,
      src/labelcurve/labelers/rules/starter.py, src/labelcurve/labelers/rules/terms.py,
      src/labelcurve/labelers/rules/tree.py, src/labelcurve/labelers/rules/word_order.py,
      src/labelcurve/labelers/training/calibration.py,
      src/labelcurve/labelers/training/cross_fitting.py,
      src/labelcurve/labelers/training/held_out.py,
      src/labelcurve/labelers/training/recipe.py,
      src/labelcurve/labelers/training/stopping.py,
      src/labelcurve/labelers/training/thresholds.py, src/labelcurve/labelers/wordings.py,
      src/labelcurve/stages/agreement.py, src/labelcurve/stages/crossfit.py,
      data/plan/runtime.json, "data/plan/${final.model}.json", data/crossfit, data/final,
      data/found.npz, data/prepared/corpus.jsonl, data/prepared/added.jsonl,
      data/prepared/split.npz, inputs, ledger, data/raw/NLMCXR_reports.tgz]
    params: [final, sources, sections, split]
    outs:
      - metrics/agreement.csv: {cache: false, persist: true}

  verify:
    cmd: python src/run_stage.py verify
    deps: [src/labelcurve/annotation/answer_doubts.py, src/labelcurve/annotation/batch_texts.py,
      src/labelcurve/annotation/contents.py, src/labelcurve/annotation/definitions.py,
      src/labelcurve/annotation/editions.py, src/labelcurve/annotation/expert_answers.py,
      src/labelcurve/annotation/hand_out.py, src/labelcurve/annotation/label_studio.py,
      src/labelcurve/annotation/labels.py, src/labelcurve/annotation/ledger.py,
      src/labelcurve/annotation/ledger_files.py, src/labelcurve/annotation/per_patient.py,
      src/labelcurve/annotation/picking.py, src/labelcurve/annotation/positives_only.py,
      src/labelcurve/annotation/preparation.py, src/labelcurve/annotation/records.py,
      src/labelcurve/annotation/repeats.py, src/labelcurve/annotation/rereading.py,
      src/labelcurve/annotation/result.py, src/labelcurve/annotation/review_outlook.py,
      src/labelcurve/annotation/review_preview.py,
      src/labelcurve/annotation/review_queue.py, src/labelcurve/annotation/reviewable.py,
      src/labelcurve/annotation/sheets.py, src/labelcurve/annotation/source_labels.py,
      src/labelcurve/annotation/study_result.py,
      src/labelcurve/annotation/unlabelled_sample.py,
      src/labelcurve/annotation/worksheet.py, src/labelcurve/core,
      src/labelcurve/evaluation, src/labelcurve/ingest,
      src/labelcurve/labelers/answer_table.py, src/labelcurve/labelers/asked_for.py,
      src/labelcurve/labelers/baseline.py, src/labelcurve/labelers/columns.py,
      src/labelcurve/labelers/descriptions/closeness.py,
      src/labelcurve/labelers/descriptions/encoder.py,
      src/labelcurve/labelers/descriptions/encoder_files.py,
      src/labelcurve/labelers/descriptions/labeler.py,
      src/labelcurve/labelers/descriptions/plain_bert.py,
      src/labelcurve/labelers/descriptions/scorer.py,
      src/labelcurve/labelers/descriptions/similarity.py,
      src/labelcurve/labelers/descriptions/statements.py,
      src/labelcurve/labelers/descriptions/topics.py, src/labelcurve/labelers/freshness.py,
      src/labelcurve/labelers/from_file.py, src/labelcurve/labelers/kept_predictions.py,
      src/labelcurve/labelers/labeler.py, src/labelcurve/labelers/labelling.py,
      src/labelcurve/labelers/language_model/asking.py,
      src/labelcurve/labelers/language_model/cache.py,
      src/labelcurve/labelers/language_model/completions.py,
      src/labelcurve/labelers/language_model/connection.py,
      src/labelcurve/labelers/language_model/identity.py,
      src/labelcurve/labelers/language_model/in_process.py,
      src/labelcurve/labelers/language_model/labeler.py,
      src/labelcurve/labelers/language_model/numbers.py,
      src/labelcurve/labelers/language_model/on_server.py,
      src/labelcurve/labelers/language_model/probing.py,
      src/labelcurve/labelers/language_model/protocols.py,
      src/labelcurve/labelers/language_model/questions.py,
      src/labelcurve/labelers/language_model/secret.py,
      src/labelcurve/labelers/language_model/settings.py,
      src/labelcurve/labelers/language_model/spellings.py,
      src/labelcurve/labelers/loading.py, src/labelcurve/labelers/matching.py,
      src/labelcurve/labelers/mentions/blend.py,
      src/labelcurve/labelers/mentions/candidates.py,
      src/labelcurve/labelers/mentions/choice_mentions.py,
      src/labelcurve/labelers/mentions/choice_names.py,
      src/labelcurve/labelers/mentions/combining.py,
      src/labelcurve/labelers/mentions/context.py,
      src/labelcurve/labelers/mentions/counts.py,
      src/labelcurve/labelers/mentions/finder.py,
      src/labelcurve/labelers/mentions/number_mentions.py,
      src/labelcurve/labelers/mentions/options.py,
      src/labelcurve/labelers/mentions/priors.py,
      src/labelcurve/labelers/mentions/question.py,
      src/labelcurve/labelers/mentions/ranker.py,
      src/labelcurve/labelers/mentions/reading.py,
      src/labelcurve/labelers/mentions/slips.py, src/labelcurve/labelers/mentions/totals.py,
      src/labelcurve/labelers/mentions/weights.py, src/labelcurve/labelers/model_choice.py,
      src/labelcurve/labelers/model_folder.py, src/labelcurve/labelers/models/classifier.py,
      src/labelcurve/labelers/outside_labelers.py, src/labelcurve/labelers/rule_labeler.py,
      src/labelcurve/labelers/rules/context.py, src/labelcurve/labelers/rules/engine.py,
      src/labelcurve/labelers/rules/escapes.py, src/labelcurve/labelers/rules/headings.py,
      src/labelcurve/labelers/rules/located_yaml.py,
      src/labelcurve/labelers/rules/ruleset.py, src/labelcurve/labelers/rules/schema.py,
      src/labelcurve/labelers/rules/sets/chexpert.yaml,
      src/labelcurve/labelers/rules/sets/english.yaml,
      src/labelcurve/labelers/rules/sets/rules.yaml,
      src/labelcurve/labelers/rules/starter.py, src/labelcurve/labelers/rules/terms.py,
      src/labelcurve/labelers/rules/tree.py, src/labelcurve/labelers/rules/word_order.py,
      src/labelcurve/labelers/starts.py, src/labelcurve/labelers/training/calibration.py,
      src/labelcurve/labelers/training/thresholds.py, src/labelcurve/labelers/wordings.py,
      src/labelcurve/stages/verify.py, data/plan/runtime.json, inputs, ledger, data/final]
    params: [verify, pool]
    outs:
      - metrics/verification.csv: {cache: false, persist: true}
      - metrics/review.json: {cache: false, persist: true}

  forecast:
    cmd: python src/run_stage.py forecast
    deps: [src/labelcurve/advice, src/labelcurve/annotation/contents.py,
      src/labelcurve/annotation/definitions.py, src/labelcurve/annotation/ledger.py,
      src/labelcurve/annotation/ledger_files.py,
      src/labelcurve/annotation/positives_only.py, src/labelcurve/annotation/records.py,
      src/labelcurve/annotation/review_outlook.py, src/labelcurve/core,
      src/labelcurve/curves/forecast/checked.py, src/labelcurve/curves/forecast/curve.py,
      src/labelcurve/curves/forecast/families.py, src/labelcurve/curves/forecast/fit.py,
      src/labelcurve/curves/forecast/goal.py, src/labelcurve/curves/forecast/in_words.py,
      src/labelcurve/curves/forecast/pooling.py, src/labelcurve/curves/forecast/results.py,
      src/labelcurve/curves/forecast/sampling.py,
      src/labelcurve/curves/forecast/settings.py, src/labelcurve/curves/forecast/slopes.py,
      src/labelcurve/curves/forecast/study_curves.py,
      src/labelcurve/curves/forecast/typed_numbers.py,
      src/labelcurve/curves/forecast/verdicts.py, src/labelcurve/curves/rounds_curve.py,
      src/labelcurve/evaluation, src/labelcurve/ingest,
      src/labelcurve/labelers/freshness.py, src/labelcurve/labelers/outline.py,
      src/labelcurve/labelers/starts.py, src/labelcurve/labelers/training/stopping.py,
      src/labelcurve/stages/forecast.py, data/plan/runtime.json, data/scores,
      data/predictions, metrics/scores.csv, data/rounds, ledger, metrics/audit.json,
      metrics/final.csv, metrics/stopping.json, metrics/agreement.csv,
      metrics/verification.csv, metrics/review.json]
    params: [grid, forecast, final.model]
    outs:
      - metrics/forecast.json: {cache: false, persist: true}
      - metrics/next_step.json: {cache: false, persist: true}

  report:
    cmd: python src/run_stage.py report
    deps: [src/labelcurve/advice, src/labelcurve/core, src/labelcurve/curves/forecast/checked.py,
      src/labelcurve/curves/forecast/curve.py, src/labelcurve/curves/forecast/families.py,
      src/labelcurve/curves/forecast/fit.py, src/labelcurve/curves/forecast/goal.py,
      src/labelcurve/curves/forecast/in_words.py, src/labelcurve/curves/forecast/results.py,
      src/labelcurve/curves/forecast/settings.py,
      src/labelcurve/curves/forecast/typed_numbers.py, src/labelcurve/evaluation,
      src/labelcurve/ingest, src/labelcurve/labelers/columns.py,
      src/labelcurve/labelers/matching.py, src/labelcurve/labelers/outline.py,
      src/labelcurve/labelers/starts.py, src/labelcurve/labelers/training/thresholds.py,
      src/labelcurve/output, src/labelcurve/stages/report.py, data/plan/runtime.json,
      data/tables, data/final, metrics]
    params: [sources, pool, sections, split, sample, grid, models, rules, evaluate, forecast,
      final, verify, simulate, report]
    outs:
      - report
      - plots/learning-curve.png: {cache: false, persist: true}
      - plots/positives.png: {cache: false, persist: true}

plots:
  - learning_curves:
      template: plots/templates/learning.json
      x: n_labelled
      y: {plots/points/learning.csv: auc_pr}
      title: Learning curves
      x_label: Labelled reports
      y_label: Micro AUC-PR
  - pr_curves:
      template: plots/templates/pr.json
      x: recall
      y: {plots/points/pr.csv: precision}
      title: Precision and recall, micro average
      x_label: Recall
      y_label: Precision
