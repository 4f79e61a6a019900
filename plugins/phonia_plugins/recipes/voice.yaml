# For any voice recordings: an early layer of Whisper and one of wav2vec 2.0, frozen, and a logistic regression.
# Each of a case's recordings gets a branch. It reads no record, so it is not told anyone's age.
branches:
  voice:
    input: {use: audio, recording: "*"}
    # A noisy copy costs nothing on clean recordings, and saves much on others.
    copies: [{use: coloured-noise, snr_db: [15, 35]}]
    features:
      - {use: trim-silence}
      - {use: whisper, of: trim-silence, model: openai/whisper-small, layer: 4}
      - {use: wav2vec2, of: trim-silence, model: facebook/wav2vec2-base-960h, layer: 0}
      - {use: statistics, of: whisper, as: whisper-statistics}
      - {use: statistics, of: wav2vec2, as: wav2vec2-statistics}
    encoder: {use: plain}
head: {use: logistic}
