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
sqlroc_reached AS (
    -- Of the negatives left of max_fpr, a positive beats some and ties with others.
    SELECT
        c.*, given.max_fpr AS reach, greatest(reach * n_neg - fp, 0) AS beaten,
        sqlroc_clamp(reach * n_neg - (fp - neg), 0, neg) AS tied
    FROM sqlroc_corners('sqlroc_rows', by_number := sqlroc_is_grouped(group_by)) AS c CROSS JOIN sqlroc_given AS given
),
sqlroc_areas AS (
    SELECT
        grp, n_pos, n_neg, n_missing, reach, reach * reach / 2 AS guessing,
        sqlroc_total(r.weight * (2 * beaten + coalesce(sqlroc_ratio(tied * tied, neg), 0))) AS twice_wins
    FROM sqlroc_reached AS r
    GROUP BY grp, n_pos, n_neg, n_missing, reach
),
sqlroc_result AS (
    SELECT
        grp, 0 AS place, sqlroc_area(twice_wins, n_pos, n_neg) AS partial_auc,
        (1 + (partial_auc - guessing) / (reach - guessing)) / 2 AS standardized, n_pos, n_neg, n_missing
    FROM sqlroc_areas
)
FROM sqlroc_output('sqlroc_result', group_by);
