# The study as the paper ran it. It needs a GPU, MIMIC-CXR and labelled reports of your own.
grid:
  models: [linear, rnn, cnn, rcnn, bert]
  sizes: [p001, p002, p005, p010, p020, p050, p100]
sources:
  mimic:
    path: inputs/mimic-cxr-reports.zip
    format: mimic
    labels_file: inputs/mimic-labels.csv
    split_file: inputs/mimic-cxr-2.0.0-split.csv.gz
    test: given
  openi:
    path: data/raw/NLMCXR_reports.tgz
    format: openi
    test: 0.5
  private:
    path: inputs/private.csv
    test: none
models:
  linear: {repeats: 5}
  cnn: &small
    repeats: 5
    learning_rate: 0.001
    schedule: constant
    epochs: 20
    min_updates: 0
    max_updates: null
    embedding_dropout: 0.0
  rnn: &recurrent
    <<: *small
    gradient_noise: 0
  rcnn: *recurrent
  bert:
    repeats: 5
    name: dmis-lab/biobert-base-cased-v1.2
    lowercase: false  # its repository does not say so, and the default is to lower-case
    head: cls
    learning_rate: 0.00005
    schedule: constant
    batch_size: 32
    epochs: 20
    min_updates: 0
    max_updates: null
    dropout: 0.1
    train_embeddings: true
    frozen_layers: 0
    gradient_noise: 0
    int8: false
report:
  paper: true
