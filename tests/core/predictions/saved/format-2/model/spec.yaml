dataset:
  use: table
  sheet: null
  columns: {}
  pattern: null
  folder: .
  one_file_per_subject: false
  sex_codes: {}
  label_separator: null
target: label
events: false
classes: {}
drop: []
several: leave-out
healthy: healthy
recordings: {}
segments: null
pooling: mean
branches:
  voice:
    input:
    - use: audio
      as: null
      recording: audio
      rate: 8000
      normalise: true
      channel: null
    features:
    - use: log-mel
      as: null
      of: []
      hop_ms: 15.0
      window_ms: 40.0
      window: hamming
      fft: null
      bands: 16
      low_hz: 20.0
      high_hz: null
      trainable: false
    augment: []
    copies: []
    encoder:
      use: fcn
      channels:
      - 8
      width: 32
      norm: batch
      unit_length: false
      dropout: 0.0
    share: null
    dropout: 0.0
fusion:
  use: concat
head:
  use: classifier
  hidden: []
  dropout: 0.0
  balance: weights
decision:
  use: priors
  aim:
    use: accuracy
cautions:
- use: unusual-recording
- use: unusual-record
- use: outlying-embedding
training:
  epochs: 12
  patience: 10
  optimiser: adam
  learning_rate: 0.02
  schedule: constant
  weight_decay: 0.0
  trainable: []
  batch_size: auto
  precision: fp32
  device: cpu
  match: []
seed: 0
