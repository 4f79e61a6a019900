defaults:
  - _autrainer_
  - _self_

results_dir: results
experiment_id: default
iterations: 3
seed: 1
batch_size: 1
learning_rate: 0.0008
device: cpu

# Nothing that costs time and is not needed. It has no logger unless one is named.
reproducible: false
progress_bar: false
continue_training: false
save_train_outputs: false
save_dev_outputs: false
save_test_outputs: false
plotting: {filetypes: []}
callbacks: [fcn.EpochClock]

hydra:
  sweeper:
    params:
      dataset: SPRSound
      model: Fcn
