"""Fill the cache with a spec's features: python phonia_log_mel.py SPEC FOLDER."""

import sys

import phonia

spec, folder = sys.argv[1:]
examples = phonia.compute_features(phonia.gather_cases(folder), phonia.load_spec(spec).branches)
print(sum(bool(example.signals) for example in examples))
