-- How many standard errors an AUC lies below the reference's. On the scale 2 asin(sqrt(auc)), an AUC that is as precise
-- as `size` plain rows has the variance 1 / size, however high it is.
CREATE OR REPLACE MACRO sqlroc_auc_fall(auc, variance, reference_auc, reference_size) AS
2 * (asin(sqrt(reference_auc)) - asin(sqrt(sqlroc_clamp(auc, 0, 1)))) / sqrt(variance + 1 / reference_size);

-- Each part's AUC and its `size`. Where the labels depend on the score, the AUC is not the model's, and so is NULL.
CREATE OR REPLACE MACRO sqlroc_fair_aucs(input_rows) AS TABLE
WITH areas AS (FROM sqlroc_areas(input_rows, by_number := true)),
scored_rows AS NOT MATERIALIZED (FROM sqlroc_with_unlabelled(input_rows))
SELECT
    a.grp, CASE WHEN cut IS NULL THEN auc END AS auc,
    CASE WHEN cut IS NULL AND se IS NOT NULL THEN adjusted_n END AS size,
    sqlroc_ratio(pos_size * neg_size, pos_size + neg_size) AS say, n_pos + n_neg AS n_labelled
FROM sqlroc_with_auc_interval('areas') AS a
LEFT JOIN sqlroc_label_gaps('scored_rows') AS g ON a.grp IS NOT DISTINCT FROM g.grp;

-- Two alarms for each period after the reference: whether the AUC has fallen, and whether the scores have moved. On a
-- steady model, each fires at all within `looks` periods with a chance of at most 1 - level.
CREATE OR REPLACE MACRO model_alarms(
    source, label, score, across, reference, looks := 24, level := 0.95, weight_kind := NULL,
    group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(reference, risk, z, method, bins, edges, weight_kind, is_sampling, lower_is_positive) AS (
    -- The AUC's three tests overlap, and so spend about twice the risk of one. z is one-sided, for half of it.
    SELECT
        sqlroc_references(reference), (1 - sqlroc_double(level)) / sqlroc_double(looks),
        sqlroc_z(1 - (1 - sqlroc_double(level)) / sqlroc_double(looks)), 'adjusted', 10e0, sqlroc_doubles(NULL),
        CAST(weight_kind AS VARCHAR), sqlroc_is_sampling(weight_kind), lower_is_positive
    WHERE sqlroc_check_level(level) AND sqlroc_check_whole('looks', looks, 1, 1000000)
),
sqlroc_rows AS NOT MATERIALIZED (
    SELECT r.*
    FROM sqlroc_input(source, label, score, sqlroc_with_across(group_by, across), weight, lower_is_positive) AS r
    CROSS JOIN sqlroc_given AS given
    WHERE sqlroc_check_weight_kind(given.weight_kind, r.weight)
),
sqlroc_pooled_rows AS NOT MATERIALIZED (FROM sqlroc_pooled('sqlroc_rows', group_by)),
sqlroc_compared AS MATERIALIZED (
    SELECT * EXCLUDE (extra)
    FROM sqlroc_either(len(sqlroc_references(reference)) > 1, 'sqlroc_pooled_rows', 'sqlroc_rows')
),
sqlroc_scores AS NOT MATERIALIZED (
    SELECT grp, part, across_value, sqlroc_turn(any_score, given.lower_is_positive) AS score, is_float, p.weight
    FROM sqlroc_parted('sqlroc_compared', group_by) AS p CROSS JOIN sqlroc_given AS given
),
sqlroc_periods AS (
    SELECT
        s.grp, across_value, is_reference, auc, a.size, CASE WHEN a.size IS NOT NULL THEN say END AS say, psi, p_value,
        sqlroc_share(n_missing, n) AS missing_share, sqlroc_ratio(n_labelled, n) AS labelled_share,
        regexp_replace(sqlroc_show(across_value), '[0-9]+', '0', 'g') AS shape,
        length(sqlroc_show(across_value)) AS width
    FROM sqlroc_tested_shifts('sqlroc_scores') AS s
    JOIN sqlroc_fair_aucs('sqlroc_compared') AS a ON s.part IS NOT DISTINCT FROM a.grp
),
sqlroc_beside_reference AS (
    SELECT
        *, max(auc) FILTER (is_reference) OVER (PARTITION BY grp) AS reference_auc,
        max(size) FILTER (is_reference) OVER (PARTITION BY grp) AS reference_size,
        min(width) OVER (PARTITION BY shape) < max(width) OVER (PARTITION BY shape) AS shapes_differ,
        CASE WHEN sqlroc_check_time_order('a value of across', across_value, shapes_differ, '')
            THEN across_value > max(across_value) FILTER (is_reference) OVER () END AS is_later
    FROM sqlroc_periods
),
sqlroc_recent AS (
    -- Several periods together show a fall that is too small for one. Each has a say by its positives and negatives.
    SELECT
        *, sum(say * auc) OVER last_3 / sum(say) OVER last_3 AS auc_of_3,
        sum(say * say / size) OVER last_3 / power(sum(say) OVER last_3, 2) AS variance_of_3,
        sum(say * auc) OVER last_6 / sum(say) OVER last_6 AS auc_of_6,
        sum(say * say / size) OVER last_6 / power(sum(say) OVER last_6, 2) AS variance_of_6
    FROM sqlroc_beside_reference
    WHERE is_later
    WINDOW last_3 AS (PARTITION BY grp ORDER BY across_value ASC ROWS BETWEEN 2 PRECEDING AND CURRENT ROW),
        last_6 AS (PARTITION BY grp ORDER BY across_value ASC ROWS BETWEEN 5 PRECEDING AND CURRENT ROW)
),
sqlroc_result AS (
    SELECT
        grp, across_value, 0 AS place, auc, reference_auc,
        CASE WHEN size IS NOT NULL AND reference_size IS NOT NULL THEN greatest(
            sqlroc_auc_fall(auc, 1 / size, reference_auc, reference_size),
            sqlroc_auc_fall(auc_of_3, variance_of_3, reference_auc, reference_size),
            sqlroc_auc_fall(auc_of_6, variance_of_6, reference_auc, reference_size)
        ) > given.z END AS auc_fell,
        psi, p_value < given.risk AS scores_moved, missing_share, labelled_share
    FROM sqlroc_recent CROSS JOIN sqlroc_given AS given
)
FROM sqlroc_output('sqlroc_result', group_by, across := across);
