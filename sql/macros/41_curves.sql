-- Curves: a row for each point of the sweep.

CREATE OR REPLACE MACRO sqlroc_roc_point(point, threshold, tp, fp, fn, tn) AS {
    'point': point, 'threshold': threshold, 'tp': tp, 'fp': fp, 'fn': fn, 'tn': tn,
    'fpr': sqlroc_fpr(fp, tn), 'tpr': sqlroc_recall(tp, fn)
};

CREATE OR REPLACE MACRO sqlroc_roc_result(points, is_whole) AS TABLE
SELECT grp, place, unnest(sqlroc_roc_point(place, threshold, tp, fp, fn, tn))
FROM (
    SELECT p.*, sqlroc_turn(score, given.lower_is_positive) AS threshold
    FROM sqlroc_thin(points, is_whole) AS p CROSS JOIN sqlroc_given AS given
) AS p;

-- The ROC curve: the origin, then a point for each distinct score. max_points keeps at most that
-- many real points of each group, both ends among them.
CREATE OR REPLACE MACRO roc_points(
    source, label, score, max_points := NULL, group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(max_points, lower_is_positive) AS (
    SELECT max_points, lower_is_positive
    WHERE sqlroc_check_max_points(max_points, 2)
),
sqlroc_rows AS (FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive)),
sqlroc_points AS (FROM sqlroc_sweep('sqlroc_rows')),
sqlroc_result AS (FROM sqlroc_roc_result('sqlroc_points', max_points IS NULL))
FROM sqlroc_output('sqlroc_result', group_by);

-- The precision-recall curve, on the points of roc_points. Precision is NULL at the first one.
CREATE OR REPLACE MACRO pr_points(
    source, label, score, max_points := NULL, group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(max_points, lower_is_positive) AS (
    SELECT max_points, lower_is_positive
    WHERE sqlroc_check_max_points(max_points, 2)
),
sqlroc_rows AS (FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive)),
sqlroc_points AS (FROM sqlroc_sweep('sqlroc_rows')),
sqlroc_result AS (
    SELECT
        grp, place, place AS point, sqlroc_turn(p.score, given.lower_is_positive) AS threshold,
        sqlroc_precision(tp, fp) AS "precision", sqlroc_recall(tp, fn) AS recall, tp, fp, fn, tn
    FROM sqlroc_thin('sqlroc_points', max_points IS NULL) AS p CROSS JOIN sqlroc_given AS given
)
FROM sqlroc_output('sqlroc_result', group_by);

-- Total cost, mean cost and profit at every threshold. Costs are as in min_cost_cutoff.
-- Thinning by max_points keeps the cheapest point.
CREATE OR REPLACE MACRO cost_curve(
    source, label, score, cost_fp, cost_fn, cost_tp := 0, cost_tn := 0, max_points := NULL,
    group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(max_points, lower_is_positive) AS (
    SELECT max_points, lower_is_positive
    WHERE sqlroc_check_max_points(max_points, 3)
),
sqlroc_rows AS (
    FROM sqlroc_cost_input(
        source, label, score, group_by, weight, lower_is_positive, cost_fp, cost_fn, cost_tp, cost_tn)
),
sqlroc_points AS (FROM sqlroc_sweep('sqlroc_rows')),
sqlroc_candidates AS (FROM sqlroc_costed('sqlroc_points')),
sqlroc_marked AS (
    SELECT *, min(CASE WHEN is_best THEN point END) OVER (PARTITION BY grp) AS cheapest
    FROM sqlroc_mark_best('sqlroc_candidates')
),
sqlroc_result AS (
    SELECT
        grp, place, place AS point, sqlroc_turn(p.score, given.lower_is_positive) AS threshold, tp, fp, fn, tn,
        loss AS total_cost, sqlroc_ratio(loss, n_pos + n_neg) AS mean_cost, 0 - loss AS profit
    FROM sqlroc_thin('sqlroc_marked', max_points IS NULL, pinned := point = cheapest, n_pinned := 1) AS p
    CROSS JOIN sqlroc_given AS given
)
FROM sqlroc_output('sqlroc_result', group_by);

-- Net benefit of flagging at each threshold, beside that of flagging everyone (Vickers and Elkin's
-- decision curve). Scores are probabilities; the thresholds default to 0.01, 0.02, ..., 0.99.
CREATE OR REPLACE MACRO decision_curve(
    source, label, score, thresholds := NULL, group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(thresholds, lower_is_positive) AS (
    SELECT coalesce(CAST(CAST(thresholds AS VARCHAR[]) AS DOUBLE[]), threshold_grid(100)[2:100]), lower_is_positive
),
sqlroc_rows AS MATERIALIZED (
    SELECT r.*
    FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive) AS r CROSS JOIN sqlroc_given AS given
    WHERE sqlroc_check_probability(r.score, given.lower_is_positive)
),
sqlroc_counts AS (
    SELECT
        *,
        tp + fp + fn + tn AS n,
        CASE
            WHEN given.lower_is_positive THEN sqlroc_ratio(1 - threshold, threshold)
            ELSE sqlroc_ratio(threshold, 1 - threshold)
        END AS odds
    FROM sqlroc_counts_at_list('sqlroc_rows') CROSS JOIN sqlroc_given AS given
    WHERE sqlroc_check_rate('a value in thresholds', threshold)
),
sqlroc_result AS (
    SELECT
        grp, place, threshold,
        sqlroc_net_benefit(tp, fp, n, odds) AS net_benefit,
        sqlroc_net_benefit(tp + fn, fp + tn, n, odds) AS net_benefit_all
    FROM sqlroc_counts
)
FROM sqlroc_output('sqlroc_result', group_by);
