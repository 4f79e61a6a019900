# A microphone's log-mel and a neck accelerometer's spectral tilt, joined by a gate.
branches:
  voice:
    input: {use: audio, rate: 8000}
    features: [{use: log-mel, bands: 24}]
    encoder: {use: fcn, channels: [8, 8]}
    dropout: 0.2
  neck:
    input: {use: accelerometer}
    features: [{use: tilt}, {use: statistics, of: tilt}]
    encoder: {use: mlp, hidden: [16]}
    dropout: 0.2
fusion: {use: gated}
head: {use: classifier, hidden: [16]}
training: {epochs: 30, patience: 10, learning_rate: 1.0e-2}
evaluation: {folds: 3}
