-- The rules that choose one point of each group. Each has a loss, which falls with tp and rises with fp, and so
-- a test for opening a bin: could the best case inside it (the best_ columns) match the best of the bins' own points?
-- The point comes back with `chosen`: its score, or NULL where the rule is undefined.

-- Bounds are widened by this share, far more than the slack of a tie, so that no equal optimum is lost.
CREATE OR REPLACE MACRO sqlroc_margin() AS 1e-9;

-- Whether a bin's best possible loss is no higher than the least loss at any bin's own point.
CREATE OR REPLACE MACRO sqlroc_can_win(grp, best_loss, loss, magnitude) AS
best_loss <= coalesce(min(loss) OVER (PARTITION BY grp) + sqlroc_margin() * magnitude, sqlroc_infinity());

-- Adds is_best: whether a candidate's `loss` is its group's least, up to rounding noise. A candidate's `magnitude` says
-- how large the numbers behind its loss are, and so how much noise to allow.
CREATE OR REPLACE MACRO sqlroc_mark_best(candidates) AS TABLE
SELECT *, coalesce(loss - min(loss) OVER (PARTITION BY grp) <= sqlroc_slack(magnitude), false) AS is_best
FROM query_table(candidates);

-- Of the best candidates, the lowest in the column `preference`; the origin where no loss is defined.
CREATE OR REPLACE MACRO sqlroc_pick(candidates, preference) AS TABLE
WITH finalists AS (
    SELECT *, row_number() OVER (PARTITION BY grp ORDER BY is_best DESC, preference ASC, score ASC) AS standing
    FROM sqlroc_mark_best(candidates)
    WHERE is_best OR point = 0
)
SELECT *, CASE WHEN is_best THEN score END AS chosen FROM finalists WHERE standing = 1;

-- Youden's loss is (1 - J) * n_pos * n_neg, a whole number when the counts are.
CREATE OR REPLACE MACRO sqlroc_youden_loss(fp, fn, n_pos, n_neg) AS
CASE WHEN n_pos > 0 AND n_neg > 0 THEN sqlroc_wide(fn) * n_neg + sqlroc_wide(fp) * n_pos END;

-- A bin without positives cannot beat the point before it.
CREATE OR REPLACE MACRO sqlroc_youden_can_win(grp, pos, fp, best_fp, fn, n_pos, n_neg) AS
pos > 0 AND sqlroc_can_win(
    grp, sqlroc_youden_loss(best_fp, fn, n_pos, n_neg), sqlroc_youden_loss(fp, fn, n_pos, n_neg),
    sqlroc_times(n_pos, n_neg)
);

-- The point with the highest Youden's J.
CREATE OR REPLACE MACRO sqlroc_youden_rule(points) AS TABLE
WITH youden_losses AS NOT MATERIALIZED (
    SELECT *, sqlroc_youden_loss(fp, fn, n_pos, n_neg) AS loss FROM query_table(points) WHERE pos > 0 OR point = 0
),
youden_candidates AS (SELECT *, loss AS magnitude FROM youden_losses)
SELECT * FROM sqlroc_pick('youden_candidates', point);

-- Whether a bin could hold the point nearest to the ROC curve's top left corner.
CREATE OR REPLACE MACRO sqlroc_corner_can_win(grp, pos, tp, fp, best_fp, fn, tn, best_tn) AS
pos > 0 AND sqlroc_can_win(
    grp, sqlroc_corner_distance(tp, best_fp, fn, best_tn), sqlroc_corner_distance(tp, fp, fn, tn), 1
);

-- The point nearest to the ROC curve's top left corner.
CREATE OR REPLACE MACRO sqlroc_corner_rule(points) AS TABLE
WITH corner_losses AS NOT MATERIALIZED (
    SELECT *, sqlroc_corner_distance(tp, fp, fn, tn) AS loss FROM query_table(points) WHERE pos > 0 OR point = 0
),
corner_candidates AS (SELECT *, loss AS magnitude FROM corner_losses)
SELECT * FROM sqlroc_pick('corner_candidates', point);

-- The total cost, or NULL beyond the capacity.
CREATE OR REPLACE MACRO sqlroc_cost_loss(total_cost, n_flagged, max_flagged) AS
CASE WHEN sqlroc_fits(n_flagged, max_flagged) THEN total_cost END;

-- How large the sums behind a cost are. Gains can cancel costs in the total, but their rounding noise remains.
CREATE OR REPLACE MACRO sqlroc_cost_magnitude(total_cost, all_gains) AS abs(total_cost) + all_gains;

-- A bin in which flagging saves nothing cannot beat the point before it.
CREATE OR REPLACE MACRO sqlroc_cost_can_win(
    grp, upside, total_cost, best_cost, all_gains, n_flagged, best_flagged, max_flagged
) AS
upside > 0 AND sqlroc_can_win(
    grp, sqlroc_cost_loss(best_cost, best_flagged, max_flagged), sqlroc_cost_loss(total_cost, n_flagged, max_flagged),
    sqlroc_cost_magnitude(total_cost, all_gains + upside)
);

-- The cheapest point that flags at most `capacity` rows.
CREATE OR REPLACE MACRO sqlroc_cost_rule(points, capacity) AS TABLE
WITH cost_candidates AS (
    SELECT
        p.*, CASE WHEN n_pos + n_neg > 0 THEN sqlroc_cost_loss(total_cost, n_flagged, capacity) END AS loss,
        sqlroc_cost_magnitude(total_cost, all_gains) AS magnitude
    FROM query_table(points) AS p CROSS JOIN sqlroc_given AS given
    WHERE upside > 0 OR point = 0
)
SELECT * FROM sqlroc_pick('cost_candidates', point);

-- A rule's limits as one struct. Without the casts, DuckDB 1.4 loses the fields' names in a lateral call.
CREATE OR REPLACE MACRO sqlroc_limits(min_recall, min_specificity, min_precision, max_flagged, max_flag_rate) AS {
    'min_recall': sqlroc_double(min_recall)::DOUBLE, 'min_specificity': sqlroc_double(min_specificity)::DOUBLE,
    'min_precision': sqlroc_double(min_precision)::DOUBLE, 'max_flagged': sqlroc_double(max_flagged)::DOUBLE,
    'max_flag_rate': sqlroc_double(max_flag_rate)::DOUBLE
};

-- Whether a point meets all limits. In a group without positives, only a point without false alarms does.
CREATE OR REPLACE MACRO sqlroc_is_feasible(limits, tp, fp, fn, tn, n_flagged, n_scored) AS
(tp + fn > 0 OR fp = 0)
AND sqlroc_reaches(sqlroc_recall(tp, fn), limits['min_recall'])
AND sqlroc_reaches(sqlroc_specificity(fp, tn), limits['min_specificity'])
AND sqlroc_reaches(sqlroc_precision(tp, fp), limits['min_precision'])
AND sqlroc_fits(n_flagged, limits['max_flagged'])
AND sqlroc_fits(sqlroc_ratio(n_flagged, n_scored), limits['max_flag_rate']);

-- The metric as a loss, or NULL where the limits are not met.
CREATE OR REPLACE MACRO sqlroc_best_loss(maximize, limits, tp, fp, fn, tn, n_flagged, n_scored) AS
CASE WHEN sqlroc_is_feasible(limits, tp, fp, fn, tn, n_flagged, n_scored)
    THEN 0 - sqlroc_metric(maximize, tp, fp, fn, tn) END;

-- Whether a bin could hold the best point within the limits. The first and last bins always could, because a metric may
-- be undefined at the ends of the curve. A caller with a further limit says whether the bin's best case `could` meet
-- it, and whether the bin's own point `does`.
CREATE OR REPLACE MACRO sqlroc_best_can_win(
    grp, pos, neg, tp, fp, best_fp, fn, tn, best_tn, n_flagged, best_flagged, n_scored, maximize, limits,
    could := true, does := true
) AS
tp + fp <= (pos + neg) * (1 + sqlroc_margin()) OR fn + tn = 0 OR pos > 0 AND sqlroc_can_win(
    grp, CASE WHEN could THEN sqlroc_best_loss(maximize, limits, tp, best_fp, fn, best_tn, best_flagged, n_scored) END,
    CASE WHEN does THEN sqlroc_best_loss(maximize, limits, tp, fp, fn, tn, n_flagged, n_scored) END, 1
);

-- The point within the limits where `metric`, an expression of the counts, is highest. Among equals the fewest false
-- positives win, and then the fewest false negatives. least_magnitude is 1 because MCC and its like are differences of
-- terms near 1, and have that much noise even at 0. For a user's own metric it is 0.
CREATE OR REPLACE MACRO sqlroc_best_rule(points, metric, limits, least_magnitude := 1) AS TABLE
WITH best_losses AS NOT MATERIALIZED (
    SELECT p.*, CASE WHEN sqlroc_is_feasible(limits, tp, fp, fn, tn, n_flagged, n_scored) THEN 0 - metric END AS loss
    FROM query_table(points) AS p CROSS JOIN sqlroc_given AS given
    WHERE pos + neg > 0 OR point = 0
),
best_candidates AS (SELECT *, greatest(abs(loss), least_magnitude) AS magnitude FROM best_losses)
SELECT * FROM sqlroc_pick('best_candidates', fp_steps);

CREATE OR REPLACE MACRO sqlroc_check_metric(maximize) AS
sqlroc_check_choice('maximize', maximize, [
    'f1', 'f2', 'f0_5', 'accuracy', 'balanced_accuracy', 'mcc', 'kappa', 'youden_j',
    'precision', 'recall', 'specificity', 'npv'
]);

CREATE OR REPLACE MACRO sqlroc_check_limits(min_recall, min_specificity, min_precision, max_flagged, max_flag_rate) AS
sqlroc_check_rate('min_recall', min_recall)
AND sqlroc_check_rate('min_specificity', min_specificity)
AND sqlroc_check_rate('min_precision', min_precision)
AND sqlroc_check_capacity('max_flagged', max_flagged)
AND sqlroc_check_rate('max_flag_rate', max_flag_rate);

-- The columns that end the result of a cutoff function.
CREATE OR REPLACE MACRO sqlroc_cutoff_ending(n_missing, n_flagged, lower_is_positive) AS
{'n_missing': n_missing, 'n_flagged': n_flagged, 'lower_is_positive': CAST(lower_is_positive AS BOOLEAN)};
