# phonia's side. The features are as autrainer can compute them: a Hann window as long as the FFT, and no gain.
extends: sprsound-fcn
dataset: {use: table}
branches:
  lungs:
    input: {use: audio, rate: 16000, normalise: false}
    features:
      - {use: log-mel, bands: 32, window: hann, window_ms: 40, hop_ms: 15, fft: 640, low_hz: 20}
decision: {use: argmax}
evaluation: {least_subjects: 2}  # for a trial on few files
metrics: [uar]
analyses: []
