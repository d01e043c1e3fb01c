-- Areas under the curves.

-- Aggregates over points. The negatives at a score lose to the positives above it and tie with those at it.
CREATE OR REPLACE MACRO sqlroc_twice_wins(pos, neg, tp) AS sqlroc_wide_total(sqlroc_wide(neg) * (2 * tp - pos));

CREATE OR REPLACE MACRO sqlroc_average_precision(pos, tp, fp) AS
sqlroc_clamp(sqlroc_ratio(sqlroc_total(pos * sqlroc_precision(tp, fp)), sqlroc_total(pos)), 0, 1);

CREATE OR REPLACE MACRO sqlroc_wins(points) AS TABLE
SELECT
    grp, sqlroc_twice_wins(pos, neg, tp) AS twice_wins,
    sqlroc_total(pos) AS n_pos, sqlroc_total(neg) AS n_neg, sqlroc_total(missing) AS n_missing
FROM query_table(points)
GROUP BY grp;

CREATE OR REPLACE MACRO sqlroc_auc_result(wins) AS TABLE
WITH areas AS (SELECT *, sqlroc_area(twice_wins, n_pos, n_neg) AS auc FROM query_table(wins))
SELECT grp, 0 AS place, auc, sqlroc_gini(auc) AS gini, n_pos, n_neg, n_missing FROM areas;

-- auc on the reference plan.
CREATE OR REPLACE MACRO sqlroc_plain_auc(
    source, label, score, group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_rows AS (FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive)),
sqlroc_points AS (FROM sqlroc_sweep('sqlroc_rows')),
sqlroc_pairs AS (FROM sqlroc_wins('sqlroc_points')),
sqlroc_result AS (FROM sqlroc_auc_result('sqlroc_pairs'))
FROM sqlroc_output('sqlroc_result', group_by);

-- The area under the precision-recall curve, in steps: each precision times the recall that it adds.
CREATE OR REPLACE MACRO average_precision(
    source, label, score, group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_rows AS (FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive)),
sqlroc_result AS (
    SELECT
        grp, 0 AS place, sqlroc_average_precision(pos, tp, fp) AS average_precision,
        sqlroc_total(pos) AS n_pos, sqlroc_total(neg) AS n_neg, sqlroc_total(missing) AS n_missing
    FROM sqlroc_sweep('sqlroc_rows')
    GROUP BY grp
)
FROM sqlroc_output('sqlroc_result', group_by);

-- The area under the ROC curve from a false positive rate of 0 to max_fpr: raw, and standardized
-- (McClish) so that 0.5 is guessing and 1 is perfect.
CREATE OR REPLACE MACRO partial_auc(
    source, label, score, max_fpr, group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(max_fpr) AS (
    SELECT sqlroc_double(max_fpr)
    WHERE sqlroc_expect(
        sqlroc_double(max_fpr) > 0 AND sqlroc_double(max_fpr) <= 1, 'max_fpr', max_fpr, 'above 0 and at most 1.')
),
sqlroc_rows AS (FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive)),
sqlroc_segments AS (
    -- width counts the negatives of this step that lie left of max_fpr.
    SELECT p.*, given.max_fpr AS reach, sqlroc_clamp(given.max_fpr * n_neg - (fp - neg), 0, neg) AS width
    FROM sqlroc_sweep('sqlroc_rows') AS p CROSS JOIN sqlroc_given AS given
),
sqlroc_areas AS (
    SELECT
        grp, max(n_pos) AS n_pos, max(n_neg) AS n_neg, sqlroc_total(missing) AS n_missing,
        sqlroc_total(width * (2 * (tp - pos) + pos * sqlroc_ratio(width, neg))) AS twice_wins,
        min(reach) AS reach, power(min(reach), 2) / 2 AS guessing
    FROM sqlroc_segments
    GROUP BY grp
),
sqlroc_result AS (
    SELECT
        grp, 0 AS place, sqlroc_area(twice_wins, n_pos, n_neg) AS partial_auc,
        (1 + (partial_auc - guessing) / (reach - guessing)) / 2 AS standardized,
        n_pos, n_neg, n_missing
    FROM sqlroc_areas
)
FROM sqlroc_output('sqlroc_result', group_by);
