# What every spec starts from. It has no branches, so it cannot be run alone.
fusion: {use: concat}
head: {use: classifier}
decision: {use: calibrated}
cautions: [unusual-recording, unusual-record, outlying-embedding]
# A run keeps the metrics and analyses that suit its head.
metrics: [uar, auc, accuracy, f1, sensitivity, specificity, brier,
  quadratic-kappa, exact-agreement, within-one, mae, rmse, r2, pearson, spearman, concordance,
  macro-f1, micro-f1, macro-auc, mean-average-precision, hamming-loss, exact-match]
analyses: [model-card, summary, cohort,
  scores, number-scores, diagnosis-scores, baselines, confounders, confusion, events, curves, calibration,
  importance, attention, activation-maps, confident-errors,
  stages, reconstruction, embedding, learning-curves, left-out, methods]
