# Written from params.yaml by `labelcurve run`, unless you edit it. Checksum: 83d4aa88376cbfde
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
    deps: [src/labelcurve/readers/tables/files.py, src/labelcurve/stages/fetch.py,
      src/labelcurve/study/openi_archive.py, data/plan/runtime.json]
    params: [fetch]
    outs:
      # Kept between runs, so that a copy put here is never deleted.
      - data/raw/NLMCXR_reports.tgz: {push: false, persist: true}

  prepare:
    cmd: python src/run_stage.py prepare
    deps: [src/labelcurve/annotation/labels.py, src/labelcurve/annotation/ledger.py,
      src/labelcurve/annotation/records.py, src/labelcurve/annotation/recovery.py,
      src/labelcurve/annotation/repeats.py, src/labelcurve/annotation/sheets.py,
      src/labelcurve/corpus, src/labelcurve/readers, src/labelcurve/stages/prepare.py,
      src/labelcurve/study/confirmed_names.py, src/labelcurve/study/frozen_split.py,
      src/labelcurve/study/preparation.py, data/plan/runtime.json, inputs, ledger,
      data/raw/NLMCXR_reports.tgz]
    params: [sources, pool, sections, split]
    outs:
      - data/prepared/corpus.jsonl: {push: false}
      - data/prepared/pool.jsonl: {push: false}
      - data/prepared/added.jsonl: {push: false}
      - data/prepared/split.npz
      - metrics/audit.json: {cache: false}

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
    deps: ["src/labelcurve/models/${item.model}.py", "data/plan/${item.model}.json",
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
    deps: [src/labelcurve/corpus, src/labelcurve/experiments/baseline.py,
      src/labelcurve/labelers, src/labelcurve/readers, src/labelcurve/stages/rules.py,
      src/labelcurve/study/outline.py, src/labelcurve/study/outside_labelers.py,
      data/plan/runtime.json, data/prepared/corpus.jsonl, data/prepared/split.npz]
    params: ["rules.${item.name}"]
    outs:
      - data/rules/${item.name}.npz

  evaluate:
    matrix:
      model: ${grid.models}
    cmd: python src/run_stage.py evaluate ${item.model}
    deps: [src/labelcurve/labelers/starts.py, src/labelcurve/scoring,
      src/labelcurve/stages/evaluate.py, src/labelcurve/study/outline.py,
      data/plan/runtime.json, "data/predictions/${item.model}"]
    params: [grid.sizes, evaluate]
    outs: ["data/scores/${item.model}"]

  collect:
    cmd: python src/run_stage.py collect
    deps: [src/labelcurve/corpus, src/labelcurve/labelers, src/labelcurve/readers,
      src/labelcurve/scoring, src/labelcurve/stages/collect.py,
      src/labelcurve/study/outline.py, data/plan/runtime.json, data/scores,
      data/predictions, data/rules]
    params: [grid, evaluate]
    metrics:
      - metrics/summary.json: {cache: false}
    outs:
      - data/tables
      - metrics/curve.csv: {cache: false}
      - metrics/scores.csv: {cache: false}
      - metrics/differences.csv: {cache: false}
      - metrics/rules.csv: {cache: false}
      - metrics/baselines.csv: {cache: false}
      - metrics/hedging.csv: {cache: false}
      - plots/points/learning.csv: {cache: false}
      - plots/points/pr.csv: {cache: false}

  rounds:
    cmd: python src/run_stage.py rounds
    deps: [src/labelcurve/annotation/ledger.py, src/labelcurve/annotation/records.py,
      src/labelcurve/corpus, src/labelcurve/experiments/cross_fitting.py,
      src/labelcurve/experiments/rounds.py, src/labelcurve/experiments/training.py,
      src/labelcurve/labelers/starts.py, src/labelcurve/scoring,
      src/labelcurve/stages/rounds.py, src/labelcurve/study/outline.py,
      src/labelcurve/study/verification_reads.py, src/labelcurve/verification/stored.py,
      data/plan/runtime.json, "data/plan/${final.model}.json", data/prepared/corpus.jsonl,
      data/prepared/pool.jsonl, data/prepared/added.jsonl, data/prepared/split.npz]
    params: [final.model, "models.${final.model}", sample, evaluate]
    outs:
      - data/rounds
      - metrics/rounds.csv: {cache: false}

  descriptions:
    cmd: python src/run_stage.py studies/descriptions/curve.py
    deps: [src/labelcurve/annotation/picking.py, src/labelcurve/corpus, src/labelcurve/errors.py,
      src/labelcurve/experiments/dataset.py, src/labelcurve/experiments/recipe.py,
      src/labelcurve/labelers/descriptions/closeness.py,
      src/labelcurve/labelers/descriptions/encoder.py,
      src/labelcurve/labelers/descriptions/scorer.py,
      src/labelcurve/labelers/descriptions/statements.py,
      src/labelcurve/labelers/labeler.py, src/labelcurve/labelers/rules,
      src/labelcurve/labelers/starts.py, src/labelcurve/layout.py,
      src/labelcurve/models/classifier.py, src/labelcurve/models/guided.py,
      src/labelcurve/models/linear.py, src/labelcurve/models/neural/pretrained.py,
      src/labelcurve/models/terms/described.py, src/labelcurve/models/terms/files.py,
      src/labelcurve/models/terms/lessons.py, src/labelcurve/models/terms/logistic.py,
      src/labelcurve/models/terms/max_pooling.py,
      src/labelcurve/models/terms/outside_answers.py,
      src/labelcurve/models/terms/ruled_sentences.py, src/labelcurve/models/terms/trust.py,
      src/labelcurve/models/terms/vocabulary.py, src/labelcurve/parent.py,
      src/labelcurve/readers, src/labelcurve/report/canvas.py,
      src/labelcurve/report/formatting.py, src/labelcurve/scoring/bootstrap.py,
      src/labelcurve/scoring/estimate.py, src/labelcurve/scoring/evaluation.py,
      src/labelcurve/scoring/precision.py, src/labelcurve/scoring/predictions.py,
      src/labelcurve/scoring/tables.py, src/labelcurve/settings.py,
      src/labelcurve/stages/runtime.py, src/labelcurve/storage.py,
      src/labelcurve/study/study.py, studies/descriptions/curve.py,
      studies/descriptions/findings.csv, data/raw/NLMCXR_reports.tgz]
    outs:
      - metrics/descriptions.csv: {cache: false}
      - plots/descriptions.png: {cache: false}

  crossfit:
    cmd: python src/run_stage.py crossfit
    deps: [src/labelcurve/experiments/cross_fitting.py, src/labelcurve/stages/crossfit.py,
      data/plan/runtime.json, "data/plan/${final.model}.json", data/prepared/corpus.jsonl,
      data/prepared/pool.jsonl, data/prepared/added.jsonl, data/prepared/split.npz]
    params: [final.model, "models.${final.model}", sample]
    outs: [data/crossfit]

  final:
    cmd: python src/run_stage.py final
    deps: [src/labelcurve/annotation/labels.py, src/labelcurve/annotation/ledger.py,
      src/labelcurve/annotation/records.py, src/labelcurve/annotation/repeats.py,
      src/labelcurve/annotation/sheets.py, src/labelcurve/corpus,
      src/labelcurve/deploy/final_model.py, src/labelcurve/deploy/model_folder.py,
      src/labelcurve/experiments/cross_fitting.py, src/labelcurve/experiments/held_out.py,
      src/labelcurve/labelers, src/labelcurve/readers, src/labelcurve/scoring,
      src/labelcurve/stages/crossfit.py, src/labelcurve/stages/final.py,
      src/labelcurve/study/confirmed_names.py, src/labelcurve/study/frozen_split.py,
      src/labelcurve/study/preparation.py, data/plan/runtime.json,
      "data/plan/${final.model}.json", data/crossfit, data/prepared/corpus.jsonl,
      data/prepared/added.jsonl, data/prepared/split.npz]
    params: [final, sections]
    outs:
      - data/final
      - data/disputed.csv: {push: false}
      - metrics/final.csv: {cache: false}

  agreement:
    cmd: python src/run_stage.py agreement
    deps: [src/labelcurve/annotation/labels.py, src/labelcurve/annotation/ledger.py,
      src/labelcurve/annotation/records.py, src/labelcurve/annotation/repeats.py,
      src/labelcurve/annotation/sheets.py, src/labelcurve/corpus,
      src/labelcurve/deploy/final_model.py, src/labelcurve/deploy/model_folder.py,
      src/labelcurve/experiments/cross_fitting.py, src/labelcurve/experiments/held_out.py,
      src/labelcurve/labelers, src/labelcurve/readers, src/labelcurve/scoring,
      src/labelcurve/stages/agreement.py, src/labelcurve/stages/crossfit.py,
      src/labelcurve/study/agreement.py, src/labelcurve/study/confirmed_names.py,
      src/labelcurve/study/frozen_split.py, src/labelcurve/study/preparation.py,
      data/plan/runtime.json, "data/plan/${final.model}.json", data/crossfit, data/final,
      data/prepared/corpus.jsonl, data/prepared/added.jsonl, data/prepared/split.npz,
      inputs, ledger, data/raw/NLMCXR_reports.tgz]
    params: [final, sources, sections, split]
    outs:
      - metrics/agreement.csv: {cache: false}

  verify:
    cmd: python src/run_stage.py verify
    deps: [src/labelcurve/annotation/labels.py, src/labelcurve/annotation/ledger.py,
      src/labelcurve/annotation/records.py, src/labelcurve/annotation/repeats.py,
      src/labelcurve/annotation/sheets.py, src/labelcurve/corpus,
      src/labelcurve/deploy/explained.py, src/labelcurve/deploy/loading.py,
      src/labelcurve/deploy/model_folder.py, src/labelcurve/deploy/pool_output.py,
      src/labelcurve/labelers, src/labelcurve/models/guided.py,
      src/labelcurve/models/terms/described.py, src/labelcurve/models/terms/files.py,
      src/labelcurve/models/terms/lessons.py, src/labelcurve/models/terms/logistic.py,
      src/labelcurve/models/terms/max_pooling.py,
      src/labelcurve/models/terms/outside_answers.py,
      src/labelcurve/models/terms/ruled_sentences.py, src/labelcurve/models/terms/trust.py,
      src/labelcurve/models/terms/vocabulary.py, src/labelcurve/readers,
      src/labelcurve/scoring, src/labelcurve/stages/verify.py,
      src/labelcurve/study/confirmed_names.py, src/labelcurve/study/frozen_split.py,
      src/labelcurve/study/preparation.py, src/labelcurve/study/verification_results.py,
      src/labelcurve/verification/answers.py, src/labelcurve/verification/columns.py,
      src/labelcurve/verification/estimates.py, src/labelcurve/verification/groups.py,
      src/labelcurve/verification/measures.py, src/labelcurve/verification/output.py,
      src/labelcurve/verification/output_file.py,
      src/labelcurve/verification/pool_columns.py, src/labelcurve/verification/sample.py,
      src/labelcurve/verification/settings.py, src/labelcurve/verification/stored.py,
      src/labelcurve/verification/strata.py, src/labelcurve/verification/totals.py,
      data/plan/runtime.json, inputs, ledger, data/final]
    params: [verify, pool]
    outs:
      - metrics/verification.csv: {cache: false}

  forecast:
    cmd: python src/run_stage.py forecast
    deps: [src/labelcurve/annotation/ledger.py, src/labelcurve/annotation/records.py,
      src/labelcurve/corpus, src/labelcurve/forecast, src/labelcurve/labelers/starts.py,
      src/labelcurve/scoring, src/labelcurve/stages/forecast.py,
      src/labelcurve/study/forecasting.py, src/labelcurve/study/next_step.py,
      src/labelcurve/study/outline.py, src/labelcurve/verification/groups.py,
      src/labelcurve/verification/measures.py, src/labelcurve/verification/totals.py,
      data/plan/runtime.json, data/scores, data/predictions, metrics/scores.csv,
      data/rounds, ledger, metrics/audit.json, metrics/final.csv, metrics/agreement.csv,
      metrics/verification.csv]
    params: [grid, forecast, final.model]
    outs:
      - metrics/forecast.json: {cache: false}
      - metrics/next_step.json: {cache: false}

  report:
    cmd: python src/run_stage.py report
    deps: [src/labelcurve/corpus, src/labelcurve/forecast, src/labelcurve/labelers/starts.py,
      src/labelcurve/report, src/labelcurve/scoring, src/labelcurve/stages/report.py,
      src/labelcurve/study/outline.py, src/labelcurve/verification/groups.py,
      src/labelcurve/verification/measures.py, src/labelcurve/verification/totals.py,
      data/plan/runtime.json, data/tables, metrics]
    params: [sources, pool, sections, split, sample, grid, models, rules, evaluate, forecast,
      final, verify, simulate, report]
    outs:
      - report
      - plots/learning-curve.png: {cache: false}
      - plots/positives.png: {cache: false}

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
