# The classic baseline for voice recordings: Praat's measures and an SVM. It downloads nothing.
# Each of a case's recordings gets a branch. It reads no record, so it is not told anyone's age.
branches:
  voice:
    input: {use: audio, recording: "*"}
    features: [{use: voice-measures}]
    encoder: {use: plain}
head: {use: svm}
