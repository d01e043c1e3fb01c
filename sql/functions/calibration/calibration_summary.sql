-- Logistic regression of the label on a score's log odds x, by Newton's method. A fit starts from (grp, has_slope, a,
-- b), and holds b where has_slope is false. A step that lowers the likelihood is halved, and none is longer than 10.
-- A fit has settled once its step is under 1e-7. One that has not after 100 rounds gives no row.
CREATE OR REPLACE MACRO sqlroc_logistic_fits(logits, starts) AS TABLE
WITH RECURSIVE rounds AS (
    SELECT
        grp, has_slope, a, b, 0e0 AS step_a, 0e0 AS step_b, sqlroc_infinity() AS loss, false AS is_settled,
        0 AS n_rounds
    FROM query_table(starts)
    UNION ALL
    SELECT
        grp, has_slope,
        a + CASE WHEN is_better THEN step_a ELSE 0 END, b + CASE WHEN is_better THEN step_b ELSE 0 END,
        CASE WHEN is_better THEN next_a / brake ELSE step_a / 2 END,
            CASE WHEN is_better THEN next_b / brake ELSE step_b / 2 END,
        CASE WHEN is_better THEN new_loss ELSE loss END, coalesce(is_better AND stride < 1e-7, false), n_rounds + 1
    FROM (
        SELECT
            grp, has_slope, a, b, step_a, step_b, loss, n_rounds,
            fsum(weight * (ln(1 + odds) + CASE WHEN is_pos = (eta < 0) THEN abs(eta) ELSE 0 END)) AS new_loss,
            new_loss <= loss * (1 + 1e-12) AS is_better,
            sum(error) AS g_a, sum(error * x) AS g_b, sum(spread) AS h_aa, sum(spread * x) AS h_ab,
            sum(spread * x * x) AS h_bb,
            CASE
                WHEN has_slope THEN sqlroc_ratio(g_b * h_aa - g_a * h_ab, h_aa * h_bb - h_ab * h_ab)
                ELSE 0
            END AS next_b,
            sqlroc_ratio(g_a - h_ab * next_b, h_aa) AS next_a,
            abs(next_a) + abs(next_b) * sqrt(sqlroc_ratio(h_bb, h_aa)) AS stride, greatest(stride / 10, 1) AS brake
        FROM (
            SELECT
                *, weight * CASE WHEN is_pos = (eta < 0) THEN 1 ELSE odds END * CASE WHEN is_pos THEN 1 ELSE -1 END
                / (1 + odds) AS error,
                weight * odds / ((1 + odds) * (1 + odds)) AS spread
            FROM (
                SELECT f.*, weight, is_pos, x, a + step_a + (b + step_b) * x AS eta, exp(-abs(eta)) AS odds
                FROM query_table(logits) AS r JOIN rounds AS f ON r.grp IS NOT DISTINCT FROM f.grp
                WHERE NOT is_settled AND n_rounds < 100 AND isfinite(step_a)
            )
        )
        GROUP BY grp, has_slope, a, b, step_a, step_b, loss, n_rounds
    )
)
SELECT grp, has_slope, a + step_a AS a, b + step_b AS b FROM rounds WHERE is_settled;

-- Each group's calibration intercept and slope. Rows rounded together bring a fit so near that the rows themselves
-- need about two rounds. Where a threshold parts the classes, the slope is infinite and so is left out.
-- Scores of 0 and 1 have no log odds, and take no part.
CREATE OR REPLACE MACRO sqlroc_calibration_line(risks) AS TABLE
WITH logits AS NOT MATERIALIZED (
    SELECT grp, is_pos, weight, logit AS x FROM query_table(risks) WHERE is_pos IS NOT NULL AND NOT is_certain
),
rounded_logits AS MATERIALIZED (
    -- Steps of 1/512 leave a few thousand rows, and move the fit by less than 1e-6.
    SELECT grp, is_pos, sum(weight) AS weight, sum(weight * x) / sum(weight) AS x, min(x) AS low, max(x) AS high
    FROM logits
    GROUP BY grp, is_pos, floor(x * 512)
),
rough_starts AS MATERIALIZED (
    SELECT
        grp, has_slope, log_odds - CASE WHEN has_slope THEN 0 ELSE mean END AS a,
        CASE WHEN has_slope THEN 0e0 ELSE 1 END AS b
    FROM (
        SELECT
            grp, ln(sum(weight) FILTER (is_pos) / sum(weight) FILTER (NOT is_pos)) AS log_odds,
            sum(weight * x) / sum(weight) AS mean,
            min(low) FILTER (is_pos) < max(high) FILTER (NOT is_pos)
            AND min(low) FILTER (NOT is_pos) < max(high) FILTER (is_pos) AS classes_overlap
        FROM rounded_logits
        GROUP BY grp
    ), (VALUES (false), (true)) AS fits(has_slope)
    WHERE log_odds IS NOT NULL AND (classes_overlap OR NOT has_slope)
),
near_starts AS (
    SELECT s.grp, s.has_slope, coalesce(f.a, s.a) AS a, coalesce(f.b, s.b) AS b
    FROM rough_starts AS s
    LEFT JOIN sqlroc_logistic_fits('rounded_logits', 'rough_starts') AS f
        ON s.grp IS NOT DISTINCT FROM f.grp AND s.has_slope = f.has_slope
)
SELECT grp, min(a) FILTER (NOT has_slope) AS intercept, min(b) FILTER (has_slope) AS slope
FROM sqlroc_logistic_fits('logits', 'near_starts')
GROUP BY grp;

-- An aggregate over rows: the positives beyond those expected, each row counting `emphasis` times. Then the variance
-- that true probabilities would give it: from each class, and if either label would have left a row its weight.
CREATE OR REPLACE MACRO sqlroc_excess_sums(pos, neg, risk, emphasis) AS {
    'excess': fsum((pos - (pos + neg) * risk) * emphasis),
    'of_pos': sum((pos + neg) * emphasis * emphasis * risk * (1 - risk) * (1 - risk)),
    'of_neg': sum((pos + neg) * emphasis * emphasis * risk * (1 - risk) * risk),
    'as_weighted': sum(sqlroc_times(pos + neg, pos + neg) * emphasis * emphasis * risk * (1 - risk))
};

-- The z of such sums. pos_weight and neg_weight are the typical weights of the classes.
CREATE OR REPLACE MACRO sqlroc_excess_z(sums, pos_weight, neg_weight, hidden) AS
sqlroc_ratio(sums['excess'], sqrt(CASE
    -- Half of a hidden row keeps a single heavy positive from deciding the test.
    WHEN hidden > 0 THEN hidden * hidden / 2
        + greatest(sums['of_pos'] * pos_weight + sums['of_neg'] * neg_weight, sums['as_weighted'])
    ELSE sums['of_pos'] * pos_weight + sums['of_neg'] * neg_weight
END));

-- Whether the scores are the probabilities that they claim to be: observed over expected positives, the expected
-- calibration error in quantile bins, the logistic intercept and slope, Spiegelhalter's test, and the test of
-- observed against expected.
CREATE OR REPLACE MACRO calibration_summary(
    source, label, score, bins := 10, strategy := 'quantile', weight_kind := NULL,
    group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(bins, edges, weight_kind, lower_is_positive) AS (
    SELECT sqlroc_double(bins), NULL::DOUBLE[], CAST(weight_kind AS VARCHAR), lower_is_positive
    WHERE sqlroc_check_bins(bins, strategy) AND sqlroc_check_weight_kind(weight_kind, 1)
),
sqlroc_rows AS MATERIALIZED (
    SELECT
        r.*, sqlroc_risk(r.score, given.lower_is_positive) AS risk,
        sqlroc_surprise(1 - risk) - sqlroc_surprise(risk) AS logit, abs(r.score) IN (0, 1) AS is_certain
    FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive) AS r CROSS JOIN sqlroc_given AS given
    WHERE sqlroc_check_probability(r.score, given.lower_is_positive)
),
sqlroc_chances AS (FROM sqlroc_probabilities('sqlroc_rows')),
sqlroc_gaps AS (
    SELECT grp, fsum(abs(hits - CASE WHEN given.lower_is_positive THEN hits + misses - scores ELSE scores END)) AS gaps
    FROM sqlroc_calibration_bins('sqlroc_chances', strategy) CROSS JOIN sqlroc_given AS given
    GROUP BY grp
),
sqlroc_sums AS (
    SELECT
        grp, sqlroc_total(pos) AS observed, fsum(r.weight * risk) AS expected, sqlroc_total(pos + neg) AS n,
        sqlroc_total(missing) AS n_missing, bool_and(r.weight = 1) AS is_unweighted,
        sqlroc_total(CASE WHEN is_certain THEN r.weight ELSE 0 END) AS n_certain,
        sqlroc_excess_sums(pos, neg, risk, 1 - 2 * risk) AS of_brier, sqlroc_excess_sums(pos, neg, risk, 1) AS of_level,
        sqlroc_ratio(sum(sqlroc_times(pos, pos)), sum(pos)) AS pos_weight,
        sqlroc_ratio(sum(sqlroc_times(neg, neg)), sum(neg)) AS neg_weight,
        sqlroc_hidden_of_rows(given.weight_kind, pos, neg) AS hidden
    FROM sqlroc_rows AS r CROSS JOIN sqlroc_given AS given
    GROUP BY grp
),
sqlroc_tests AS (
    -- Weights of an unknown kind have no variance.
    SELECT
        s.*, CASE WHEN is_unweighted OR given.weight_kind = 'frequency' THEN 1 END AS plain_unit,
        CASE WHEN sqlroc_is_sampling(given.weight_kind) THEN coalesce(pos_weight, neg_weight) ELSE plain_unit END
            AS pos_unit,
        CASE WHEN sqlroc_is_sampling(given.weight_kind) THEN coalesce(neg_weight, pos_weight) ELSE plain_unit END
            AS neg_unit,
        sqlroc_excess_z(of_brier, pos_unit, neg_unit, hidden) AS z,
        sqlroc_excess_z(of_level, pos_unit, neg_unit, hidden) AS level_z
    FROM sqlroc_sums AS s CROSS JOIN sqlroc_given AS given
),
sqlroc_result AS (
    SELECT
        t.grp, 0 AS place, sqlroc_ratio(observed, expected) AS observed_over_expected, sqlroc_ratio(gaps, n) AS ece,
        intercept, slope, z AS spiegelhalter_z, sqlroc_normal_tails(abs(z)) AS p_value, n, n_missing, n_certain,
        sqlroc_normal_tails(abs(level_z)) AS p_value_level
    FROM sqlroc_tests AS t
    LEFT JOIN sqlroc_gaps AS g ON t.grp IS NOT DISTINCT FROM g.grp
    LEFT JOIN sqlroc_calibration_line('sqlroc_rows') AS l ON t.grp IS NOT DISTINCT FROM l.grp
)
FROM sqlroc_output('sqlroc_result', group_by);
