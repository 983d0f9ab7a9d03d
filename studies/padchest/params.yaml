# The study's settings. After a change, `labelcurve run` redoes only what it affects.

# What to train, and on how many labelled reports.
grid:
  # Any of the blocks under `models`: linear, guided, cnn, rnn, rcnn, bert.
  models: [linear, rnn, cnn, rcnn]
  # p020 is 20 percent of the training pool; n00200 is 200 reports.
  sizes: [p001, p002, p005, p010, p020, p050, p100]
  # Rule labelers to compare with: any of the blocks under `rules`.
  rules: [lexicon]

# The question: what would more labels buy?
forecast:
  model: null  # the model that the advice is for; null means final.model
  priority: []  # the findings that the recommendation is for; empty means all
  min_gain: 0.01  # doubling the labels must add this much AUC-PR to be worth it
  target: null  # an AUC-PR that you need, such as 0.95
  budget: null  # money for more labels
  minutes_per_report: 2
  hourly_rate: 100

# Labelled reports. Each source is scored apart, under its name. `test` is the share of patients
# that test, `given` for the file's own split, or `none` for training only. Set `random_sample`
# to false if the reports were chosen by keyword or by hand.
sources:
  padchest:
    path: inputs/PADCHEST_chest_x_ray_images_labels_160K_01.02.19.csv.gz
    format: padchest
    label_origin: people
    test: 0.1953006359
    random_sample: true

# Unlabelled reports, such as {path: inputs/archive.csv}: `guided` learns from them and
# `labelcurve next` picks from them.
pool: null

# Leave these as they are once the study has run: they freeze which reports test.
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
    rules: rules/lexicon.yaml
  # A small sample gets more epochs to reach `min_updates`; a large one stops at `max_updates`.
  cnn:
    repeats: 1
    learning_rate: 0.002
    batch_size: 32
    epochs: 20
    min_updates: 200
    max_updates: 2000
    dropout: 0.5
    embedding_dropout: 0.1
  rnn:
    repeats: 1
    learning_rate: 0.006
    batch_size: 32
    epochs: 15
    min_updates: 150
    max_updates: 2000
    dropout: 0.5
    embedding_dropout: 0.5
  rcnn:
    repeats: 1
    learning_rate: 0.006
    batch_size: 32
    epochs: 12
    min_updates: 150
    max_updates: 2000
    dropout: 0.3
    embedding_dropout: 0.3
  bert:
    repeats: 1
    name: sentence-transformers/all-MiniLM-L6-v2  # a Hugging Face name or a local folder

# `set` is `rules`, `chexpert` or a rule file. For another labeler's output: {file: inputs/its.csv}
rules:
  lexicon: {set: rules/lexicon.yaml}

evaluate:
  resamples: 1000  # of patients, for the intervals
  seed: 0
  uncertain_is_present: true  # how a rule labeler's hedged mention is scored

# The model to deploy, in data/final. It also scores each labelling round and picks the next.
final:
  model: linear

simulate:
  enabled: false  # also plot picking reports against random order

report:
  paper: true  # draw the paper's points beside ours

# Keywords by which headers and footers are removed before a model reads a report.
sections:
  findings: [findings, finding]
  keep: [impression, impressions, conclusion, conclusions, opinion, interpretation, summary]
  addenda: [addendum, "final addendum", addenda, correction]
  drop: [history, "clinical history", "medical history", "past medical history",
      "patient history", indication, indications, "clinical indication",
      "clinical information", "clinical details", "clinical question", reason,
      "reason for exam", "reason for examination", "reason for study",
      "reason for this examination", "underlying medical condition", "admitting diagnosis",
      exam, examination, "type of examination", study, procedure, technique, protocol,
      comparison, comparisons, "comparison study", "comparison exam", "reference exam",
      notification, recommendation, recommendations, "wet read", attestation, patient,
      "patient name", name, mrn, dob, "date of birth", date, "exam date", accession,
      "accession number", "referring physician", "ordering physician", radiologist]
  footers: ["electronically signed", "signed by", "dictated by", "transcribed by", "reported by",
      "approved by", "verified by", "i have personally reviewed", "end of report",
      "end of impression"]
  banners: ["final report", "radiology report", "original report"]

# Report text stays off the DVC remote unless this is true.
share_text: false

# auto takes CUDA, else Apple's MPS, else the CPU. Changing it makes no stage stale.
device: auto
