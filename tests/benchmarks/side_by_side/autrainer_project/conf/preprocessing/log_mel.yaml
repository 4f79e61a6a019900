file_handler:
  autrainer.datasets.utils.AudioFileHandler:
    target_sample_rate: 16000
pipeline:
  - autrainer.transforms.PannMel:
      sample_rate: 16000
      window_size: 640
      hop_size: 240
      mel_bins: 32
      fmin: 20
      fmax: 8000
      ref: 1.0
      amin: 1e-10
      top_db: null
