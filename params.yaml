# The study's settings. After a change, `labelcurve run` redoes only what it affects.

# What to train, and on how many labelled reports.
grid:
  # Any of the blocks under `models`: linear, guided, cnn, rnn, rcnn, bert.
  models: [linear, guided, cnn, rnn, rcnn, bert]
  # p020 is 20 percent of the training pool; n00200 is 200 reports.
  sizes: [p001, p002, p005, p010, p020, p050, p100]
  # Rule labelers to compare with: any of the blocks under `rules`.
  rules: [rules, chexpert]

# The forecast of the gain from more labels.
forecast:
  model: null  # the model that the advice is for; null means final.model
  priority: []  # the findings that the recommendation is for; empty means all
  min_gain: 0.01  # doubling the labels is advised only if it adds this much AUC-PR
  target: null  # an AUC-PR that you need, such as 0.95
  goal: null  # or in words, such as sensitivity 0.90 at a precision of 0.80
  budget: null  # money for more labels
  minutes_per_report: 2  # until the readers' own pace has been measured
  hourly_rate: 100
  currency: null  # such as $ or EUR

# Labelled reports. Each source is scored apart, under its name. `test` is the share of patients
# in the test set (all, with several folds), `given` for the file's split, or `none` for training
# only. Set `random_sample` to false if the reports were chosen by keyword or by hand.
sources:
  openi:
    path: data/raw/NLMCXR_reports.tgz
    format: openi
    test: 0.5
    random_sample: true

# Unlabelled reports, such as {path: inputs/archive.csv}: `guided` learns from them and
# `labelcurve next` picks from them.
pool: null

fetch:
  archive: null  # your own copy of NLMCXR_reports.tgz, for a machine with no network

# Leave these as they are once the study has run: they fix the test set.
split:
  seed: 0
  folds: 1  # 1 is one frozen test set; 5 is cross-validation, for a small corpus

sample:
  seed: 0
  validation_share: 0.1

# `repeats` trains on that many different samples of each size, up to 10.
models:
  linear:  # logistic regression on word stems and pairs
    repeats: 5
    c: 1.0
  guided:  # starts from a rule labeler, and lets the labels correct it
    repeats: 5
    rules: rules
  # A small sample gets more epochs to reach `min_updates`; a large one stops at `max_updates`.
  # `small_repeats` applies to samples of up to `small_size` reports, 200 by default.
  cnn:
    repeats: 1
    small_repeats: 3
    learning_rate: 0.002
    batch_size: 32
    epochs: 20
    min_updates: 200
    max_updates: 2000
    dropout: 0.5
    embedding_dropout: 0.1
  rnn:
    repeats: 1
    small_repeats: 3
    learning_rate: 0.006
    batch_size: 32
    epochs: 15
    min_updates: 150
    max_updates: 2000
    dropout: 0.5
    embedding_dropout: 0.5
  rcnn:
    repeats: 1
    small_repeats: 3
    learning_rate: 0.006
    batch_size: 32
    epochs: 12
    min_updates: 150
    max_updates: 2000
    dropout: 0.3
    embedding_dropout: 0.3
  bert:
    repeats: 1
    small_repeats: 3
    small_size: 100
    name: sentence-transformers/all-MiniLM-L6-v2  # a Hugging Face name or a local folder
    head: tokens  # or cls
    learning_rate: 0.00025
    batch_size: 8
    epochs: 4
    frozen_layers: 2

# `set` is `rules`, `chexpert` or a rule file. For another labeler's output: {file: inputs/its.csv}
# For a language model: {llm: {url: "http://localhost:11434", model: NAME}}
# `guided` starts from either if you list the block's name in `models.guided.start`.
rules:
  rules: {set: rules}
  chexpert: {set: chexpert}

evaluate:
  resamples: 1000  # of patients, for the intervals
  seed: 0
  uncertain_is_present: true  # how a rule labeler's hedged mention is scored

# The model to deploy, in data/final. It also scores each labelling round and picks the next.
final:
  model: guided
  recall: null  # set thresholds for this recall or this precision; with neither, for the best F1
  precision: null

verify:
  by: null  # a column of the pool, such as year or site, to divide the verification's results by

simulate:
  enabled: false  # also plot picking reports against random order

report:
  paper: true  # draw the paper's points beside ours

# Keywords by which headers and footers are removed before a model reads a report. They suit
# English radiology. If your answers are under a keyword of `drop`, move it to `keep`.
sections:
  findings: [findings, finding]
  keep: [impression, impressions, imp, conclusion, conclusions, opinion, interpretation, summary,
      report, result, results, description, discussion, comment, comments]
  subheadings: [chest, lungs, radiograph, radiographs, view, views, lateral]
  addenda: [addendum, "final addendum", "report addendum", addenda, addended, amendment, erratum,
      "correction:", "amended report", "amended impression", "corrected report",
      "corrected impression", "revised report", "revised impression", "supplemental report",
      "supplemental impression", "supplementary report", "supplementary impression"]
  drop: [history, hx, "clinical history", "clinical hx", "medical history", "past history",
      "past medical history", "patient history", "relevant history", pmh, hpi,
      "history of illness", "medical hx", "past hx", "past medical hx", "patient hx",
      "patient medical history", "relevant hx", "relevant clinical history",
      "relevant medical history", "admission dx", "admitting dx", "preop dx",
      "history of present illness", "hx of present illness", "chief complaint", cc, presentation,
      "presenting complaint", "presenting problem", "presenting symptoms", "problem list",
      symptoms, "signs and symptoms", "signs/symptoms", background, "medical condition",
      "underlying medical condition", indication, indications, ind, reason, reasons, question,
      request, "referred for", "requested for", "reason for exam", "reason for examination",
      "reason for study", "reason for this examination",
      clinical, "clinical background", "clinical comment", "clinical comments",
      "clinical concern", "clinical context", "clinical data", "clinical details",
      "clinical diagnosis", "clinical features", "clinical indication", "clinical indications",
      "clinical info", "clinical information", "clinical note", "clinical notes",
      "clinical presentation", "clinical problem", "clinical query", "clinical question",
      "clinical statement", "clinical summary", "clinical symptoms", "order details",
      "order info", "order information", "order note", "order notes", "referral details",
      "referral info", "referral information", "referral note", "referral notes",
      "referrer details", "referrer info", "referrer information", "referrer note",
      "referrer notes", "request details", "request info", "request information", "request note",
      "request notes", "requisition details", "requisition info", "requisition information",
      "requisition note", "requisition notes", dx, "admission diagnosis", "admitting diagnosis",
      "associated diagnosis", "op diagnosis", "operative diagnosis", "order diagnosis",
      "ordering diagnosis", "preop diagnosis", "preoperative diagnosis", "primary diagnosis",
      "procedure diagnosis", "provisional diagnosis", "referring diagnosis", "working diagnosis",
      exam, examination, "type of examination", study, procedure, technique, protocol, comparison,
      comparisons, "comparison study", "comparison exam", "reference exam", notification,
      recommendation, recommendations, "wet read", attestation, patient, "patient name", name,
      mrn, dob, "date of birth", date, "exam date", accession, "accession number",
      "referring physician", "ordering physician", radiologist]
  drop_sentence: [exam, examination, "type of examination", study, procedure, technique, protocol,
      comparison, comparisons, "comparison study", "comparison exam", "reference exam", patient,
      name, date, "exam date", radiologist]
  footers: ["electronically signed", "signed by", "dictated by", "transcribed by", "reported by",
      "approved by", "verified by", "i have personally reviewed", "end of report",
      "end of impression"]
  banners: ["final report", "radiology report", "original report", "initial report",
      "preliminary report", "end of addendum"]

# Report text stays off the DVC remote unless this is true.
share_text: false

# auto takes CUDA, else Apple's MPS, else the CPU. Changing it makes no stage stale.
device: auto
