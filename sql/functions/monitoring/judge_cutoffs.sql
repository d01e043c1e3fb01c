-- The columns by which rows find their cutoff.
CREATE OR REPLACE MACRO sqlroc_cutoff_keys(cutoffs_by, group_by) AS
CASE WHEN cutoffs_by IS NULL THEN sqlroc_names(group_by) ELSE sqlroc_names(cutoffs_by) END;

-- How deployed cutoffs do: each row is judged at the threshold that `cutoffs` has for its values of the columns
-- cutoffs_by (by default group_by). n_scored and n_flagged count the rows whose label has not come too, and so
-- does estimated_cost, which takes the labelled rows on each side of a cutoff to stand for all rows there.
-- It is NULL where they plainly do not.
CREATE OR REPLACE MACRO judge_cutoffs(
    source, label, score, cutoffs, cutoffs_by := NULL, cost_fp := NULL, cost_fn := NULL, cost_tp := 0, cost_tn := 0,
    group_by := [], weight := 1, lower_is_positive := NULL
) AS TABLE
WITH sqlroc_given(lower_is_positive, weight_kind) AS (SELECT sqlroc_asked_direction(lower_is_positive), 'sampling'),
sqlroc_matched AS NOT MATERIALIZED (
    SELECT sqlroc_grp AS sqlroc_cutoff_key, * EXCLUDE (sqlroc_grp, sqlroc_key)
    FROM sqlroc_keyed(source, sqlroc_cutoff_keys(cutoffs_by, group_by))
),
sqlroc_rows AS NOT MATERIALIZED (
    FROM sqlroc_rule_input(
        'sqlroc_matched', label, score, group_by, weight, false, '', cost_fp, cost_fn, cost_tp, cost_tn,
        'sqlroc_cutoff_key')
),
sqlroc_chosen AS (
    FROM sqlroc_own_cutoffs(
        source, score, cutoffs, sqlroc_cutoff_keys(cutoffs_by, group_by), are_chosen := cutoffs_by IS NOT NULL)
),
sqlroc_flagged AS NOT MATERIALIZED (FROM sqlroc_flag_by_cutoffs('sqlroc_rows', r.key, 'sqlroc_chosen')),
sqlroc_cells AS (
    SELECT
        grp, key, is_pos, flagged, min(threshold) AS lowest, max(threshold) AS highest, sqlroc_total(f.weight) AS n,
        sqlroc_total(CASE WHEN flagged THEN cost_flagged ELSE cost_passed END) AS cost, fault, faulty_group
    FROM sqlroc_flagged AS f
    GROUP BY grp, key, is_pos, flagged, fault, faulty_group
),
sqlroc_sides AS (
    SELECT
        grp, flagged, min(lowest) AS lowest, max(highest) AS highest, sqlroc_total(n) AS n_all,
        sqlroc_total(CASE WHEN is_pos THEN n ELSE 0 END) AS pos,
        sqlroc_total(CASE WHEN NOT is_pos THEN n ELSE 0 END) AS neg,
        sqlroc_total(CASE WHEN is_pos IS NULL THEN n ELSE 0 END) AS missing,
        sum(cost) FILTER (is_pos IS NOT NULL) AS labelled_cost
    FROM sqlroc_stop_at_a_fault('sqlroc_cells', sqlroc_cutoff_keys(cutoffs_by, group_by))
    GROUP BY grp, key, flagged
),
sqlroc_counts AS (
    SELECT
        grp, CASE WHEN min(lowest) = max(highest) THEN min(lowest) END AS threshold,
        sqlroc_total(CASE WHEN flagged THEN pos ELSE 0 END) AS tp,
        sqlroc_total(CASE WHEN flagged THEN neg ELSE 0 END) AS fp,
        sqlroc_total(CASE WHEN flagged THEN 0 ELSE pos END) AS fn,
        sqlroc_total(CASE WHEN flagged THEN 0 ELSE neg END) AS tn,
        sqlroc_total(missing) AS n_missing, sum(labelled_cost) AS total_cost,
        sqlroc_total(CASE WHEN flagged IS NULL THEN 0 ELSE n_all END) AS n_scored,
        sqlroc_total(CASE WHEN flagged THEN n_all ELSE 0 END) AS n_flagged,
        sqlroc_total(CASE WHEN flagged IS NULL THEN 0 ELSE missing END) AS n_unlabelled,
        CASE WHEN bool_and(flagged IS NULL OR pos + neg > 0)
            THEN sum(labelled_cost * (1 + sqlroc_ratio(missing, pos + neg)))
        END AS estimated_cost
    FROM sqlroc_sides
    GROUP BY grp
),
sqlroc_side_rows AS NOT MATERIALIZED (
    SELECT {'whole': f.grp, 'cutoff': key, 'side': flagged} AS grp, any_score AS score, is_pos, f.weight
    FROM sqlroc_flagged AS f
),
sqlroc_uneven AS (
    SELECT DISTINCT g.grp.whole AS grp, true AS is_uneven FROM sqlroc_label_gaps('sqlroc_side_rows') AS g
),
sqlroc_result AS (
    SELECT
        c.grp, 0 AS place, unnest(sqlroc_confusion(threshold, tp, fp, fn, tn, n_missing)),
        total_cost, sqlroc_ratio(total_cost, tp + fp + fn + tn) AS mean_cost, n_scored, n_flagged,
        sqlroc_share(tp + fp + fn + tn, n_unlabelled) AS labelled_share,
        CASE WHEN is_uneven IS NULL THEN estimated_cost END AS estimated_cost
    FROM sqlroc_counts AS c LEFT JOIN sqlroc_uneven AS u ON c.grp IS NOT DISTINCT FROM u.grp
)
FROM sqlroc_output('sqlroc_result', group_by);
