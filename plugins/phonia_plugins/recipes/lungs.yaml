# For whole recordings of lung sounds: an ImageNet ResNet on log-mel, which also learns from timed events.
branches:
  lungs:
    input: {use: audio, rate: 4000}
    features:
      - {use: log-mel, bands: 48, window_ms: 32, hop_ms: 10, fft: 256, low_hz: 50, high_hz: 1500}
      - {use: centre, of: log-mel}
    augment:
      - {use: gain-and-tilt, gain_db: 0}  # the encoder ignores gain
      - {use: frequency-warp}
      - {use: spec-augment, time_width: 20, time_share: 0.125, frequency_masks: 1, frequency_width: 5}
    encoder: {use: resnet, blocks: 1}
head: {use: detector, hidden: [], balance: none}
decision: {use: screening}
training: {schedule: one-cycle, epochs: 12, learning_rate: 2.0e-3, weight_decay: 0.01, batch_size: 8}
evaluation: {least_subjects: 2}
metrics: [sprsound-score, icbhi-score, uar, auc, accuracy, f1, {use: sensitivity, exact: true}, specificity]
