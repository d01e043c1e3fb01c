-- Metrics of one confusion matrix. Each is NULL where it is undefined.

-- part / whole as a DOUBLE, or NULL where the whole is 0.
CREATE OR REPLACE MACRO sqlroc_ratio(part, whole) AS
CAST(part AS DOUBLE) / NULLIF(CAST(whole AS DOUBLE), 0);

-- The share that `part` has of itself and the rest together.
CREATE OR REPLACE MACRO sqlroc_share(part, rest) AS sqlroc_ratio(part, part + rest);

CREATE OR REPLACE MACRO sqlroc_recall(tp, fn) AS sqlroc_share(tp, fn);

-- The false negative rate: the share of the positives that are missed.
CREATE OR REPLACE MACRO sqlroc_fnr(tp, fn) AS sqlroc_share(fn, tp);

CREATE OR REPLACE MACRO sqlroc_specificity(fp, tn) AS sqlroc_share(tn, fp);

-- The false positive rate: the share of the negatives that are flagged.
CREATE OR REPLACE MACRO sqlroc_fpr(fp, tn) AS sqlroc_share(fp, tn);

CREATE OR REPLACE MACRO sqlroc_precision(tp, fp) AS sqlroc_share(tp, fp);

-- The negative predictive value: the share of the passed rows that are negative.
CREATE OR REPLACE MACRO sqlroc_npv(fn, tn) AS sqlroc_share(tn, fn);

CREATE OR REPLACE MACRO sqlroc_accuracy(tp, fp, fn, tn) AS sqlroc_share(tp + tn, fp + fn);

CREATE OR REPLACE MACRO sqlroc_error_rate(tp, fp, fn, tn) AS sqlroc_share(fp + fn, tp + tn);

CREATE OR REPLACE MACRO sqlroc_prevalence(tp, fp, fn, tn) AS sqlroc_share(tp + fn, fp + tn);

CREATE OR REPLACE MACRO sqlroc_flag_rate(tp, fp, fn, tn) AS sqlroc_share(tp + fp, fn + tn);

-- The accuracy of always guessing the larger class.
CREATE OR REPLACE MACRO sqlroc_baseline_accuracy(tp, fp, fn, tn) AS
sqlroc_ratio(greatest(tp + fn, fp + tn), tp + fn + (fp + tn));

CREATE OR REPLACE MACRO sqlroc_balanced_accuracy(tp, fp, fn, tn) AS
(sqlroc_recall(tp, fn) + sqlroc_specificity(fp, tn)) / 2;

CREATE OR REPLACE MACRO sqlroc_youden_j(tp, fp, fn, tn) AS
sqlroc_recall(tp, fn) - sqlroc_fpr(fp, tn);

-- The F score in which recall counts beta times as much as precision.
CREATE OR REPLACE MACRO sqlroc_f_beta(tp, fp, fn, beta_squared) AS
sqlroc_share(sqlroc_times(1 + beta_squared, tp), sqlroc_times(beta_squared, fn) + fp);

-- The positive likelihood ratio: how many times likelier a flag is for a positive than for a negative.
CREATE OR REPLACE MACRO sqlroc_lr_pos(tp, fp, fn, tn) AS
sqlroc_ratio(sqlroc_recall(tp, fn), sqlroc_fpr(fp, tn));

-- The negative likelihood ratio: the same for a pass.
CREATE OR REPLACE MACRO sqlroc_lr_neg(tp, fp, fn, tn) AS
sqlroc_ratio(sqlroc_fnr(tp, fn), sqlroc_specificity(fp, tn));

-- Of the confusion matrix. It is 0 where flags and classes are independent.
CREATE OR REPLACE MACRO sqlroc_determinant(tp, fp, fn, tn) AS
sqlroc_times(tp, tn) - sqlroc_times(fp, fn);

-- Matthews' correlation coefficient between flags and classes.
CREATE OR REPLACE MACRO sqlroc_mcc(tp, fp, fn, tn) AS
sqlroc_ratio(
    sqlroc_determinant(tp, fp, fn, tn),
    sqrt(sqlroc_times(tp + fp, tp + fn) * sqlroc_times(tn + fp, tn + fn))
);

-- Cohen's kappa: the agreement of flags and classes beyond chance.
CREATE OR REPLACE MACRO sqlroc_kappa(tp, fp, fn, tn) AS
sqlroc_ratio(
    2 * sqlroc_determinant(tp, fp, fn, tn),
    sqlroc_times(tp + fp, fp + tn) + sqlroc_times(tp + fn, fn + tn)
);

-- How far the point is from the ROC curve's perfect corner, where there is no error.
CREATE OR REPLACE MACRO sqlroc_corner_distance(tp, fp, fn, tn) AS
sqrt(power(sqlroc_fnr(tp, fn), 2) + power(sqlroc_fpr(fp, tn), 2));

-- A flag on a negative costs `odds` times what a flag on a positive gains.
CREATE OR REPLACE MACRO sqlroc_net_benefit(tp, fp, n, odds) AS sqlroc_ratio(tp - fp * odds, n);

-- The AUC. Pairs of a positive and a negative count 2 when ranked rightly and 1 when tied.
CREATE OR REPLACE MACRO sqlroc_area(twice_wins, n_pos, n_neg) AS
sqlroc_clamp(sqlroc_ratio(twice_wins, 2 * sqlroc_times(n_pos, n_neg)), 0, 1);

CREATE OR REPLACE MACRO sqlroc_gini(area) AS 2 * area - 1;

-- The metric of this name, or NULL for an unknown name.
CREATE OR REPLACE MACRO sqlroc_metric(name, tp, fp, fn, tn) AS
CASE name
    WHEN 'f1' THEN sqlroc_f_beta(tp, fp, fn, 1)
    WHEN 'f2' THEN sqlroc_f_beta(tp, fp, fn, 4)
    WHEN 'f0_5' THEN sqlroc_f_beta(tp, fp, fn, 0.25)
    WHEN 'accuracy' THEN sqlroc_accuracy(tp, fp, fn, tn)
    WHEN 'balanced_accuracy' THEN sqlroc_balanced_accuracy(tp, fp, fn, tn)
    WHEN 'mcc' THEN sqlroc_mcc(tp, fp, fn, tn)
    WHEN 'kappa' THEN sqlroc_kappa(tp, fp, fn, tn)
    WHEN 'youden_j' THEN sqlroc_youden_j(tp, fp, fn, tn)
    WHEN 'precision' THEN sqlroc_precision(tp, fp)
    WHEN 'recall' THEN sqlroc_recall(tp, fn)
    WHEN 'specificity' THEN sqlroc_specificity(fp, tn)
    WHEN 'npv' THEN sqlroc_npv(fn, tn)
END;

-- Every column of confusion_at, for its table form, its aggregate form and threshold_sweep.
CREATE OR REPLACE MACRO sqlroc_confusion(threshold, tp, fp, fn, tn, n_missing) AS {
    'threshold': threshold, 'tp': tp, 'fp': fp, 'fn': fn, 'tn': tn,
    'n': tp + fp + fn + tn,
    'n_missing': n_missing,
    'accuracy': sqlroc_accuracy(tp, fp, fn, tn),
    'error_rate': sqlroc_error_rate(tp, fp, fn, tn),
    'baseline_accuracy': sqlroc_baseline_accuracy(tp, fp, fn, tn),
    'precision': sqlroc_precision(tp, fp),
    'recall': sqlroc_recall(tp, fn),
    'specificity': sqlroc_specificity(fp, tn),
    'fpr': sqlroc_fpr(fp, tn),
    'fnr': sqlroc_fnr(tp, fn),
    'npv': sqlroc_npv(fn, tn),
    'f1': sqlroc_f_beta(tp, fp, fn, 1),
    'balanced_accuracy': sqlroc_balanced_accuracy(tp, fp, fn, tn),
    'mcc': sqlroc_mcc(tp, fp, fn, tn),
    'kappa': sqlroc_kappa(tp, fp, fn, tn),
    'lr_pos': sqlroc_lr_pos(tp, fp, fn, tn),
    'lr_neg': sqlroc_lr_neg(tp, fp, fn, tn),
    'youden_j': sqlroc_youden_j(tp, fp, fn, tn),
    'prevalence': sqlroc_prevalence(tp, fp, fn, tn),
    'flag_rate': sqlroc_flag_rate(tp, fp, fn, tn)
};

-- The columns that follow the threshold in the result of every cutoff function.
CREATE OR REPLACE MACRO sqlroc_cutoff_columns(tp, fp, fn, tn) AS {
    'tp': tp, 'fp': fp, 'fn': fn, 'tn': tn,
    'recall': sqlroc_recall(tp, fn),
    'specificity': sqlroc_specificity(fp, tn),
    'precision': sqlroc_precision(tp, fp),
    'flag_rate': sqlroc_flag_rate(tp, fp, fn, tn)
};

-- The chance of a positive. Where lower is positive the score is that of a negative, and was negated.
CREATE OR REPLACE MACRO sqlroc_risk(score, lower_is_positive) AS score + CASE WHEN lower_is_positive THEN 1 ELSE 0 END;

-- A row's log loss, from the probability given to its true class. A certain and wrong one would cost infinity, so as in
-- scikit-learn it is moved off 0 by a DOUBLE's epsilon, 2^-52.
CREATE OR REPLACE MACRO sqlroc_surprise(probability) AS -ln(greatest(probability, 2.220446049250313e-16));
