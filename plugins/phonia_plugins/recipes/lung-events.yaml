# For given events or breathing cycles, each classified alone by the network of `lungs`.
extends: lungs
events: true
branches:
  lungs:
    features:  # not centred, since a wheeze can fill its event
      - {use: log-mel, bands: 48, window_ms: 32, hop_ms: 10, fft: 256, low_hz: 50, high_hz: 1500}
head: {use: classifier, hidden: [], balance: none}
training: {epochs: 10, batch_size: 32}
