-- The Poisson bootstrap: each observation enters a replicate a Poisson(1) number of times. That number
-- is a hash of the seed, the replicate and the row's own values, so row order and threads cannot matter.

-- Rows that are alike merge into one unit of `copies` observations, with the values of one of them.
CREATE OR REPLACE MACRO sqlroc_units(input_rows) AS TABLE
WITH observations AS (
    SELECT
        r.*,
        CASE WHEN given.weight_kind = 'sampling' THEN CAST(weight AS DOUBLE) ELSE 1 END AS unit_weight,
        hash(sqlroc_by_class(is_pos, if_tp, if_fp), sqlroc_by_class(is_pos, if_fn, if_tn)) AS costs
    FROM query_table(input_rows) AS r CROSS JOIN sqlroc_given AS given
    WHERE score IS NOT NULL
),
merged AS (
    SELECT
        grp, score, is_pos, unit_weight, hash(score, is_pos, unit_weight, costs) AS identity,
        fsum(weight / unit_weight) AS copies, fsum(cost_flagged) AS cost_flagged, fsum(cost_passed) AS cost_passed
    FROM observations
    GROUP BY grp, score, is_pos, unit_weight, costs
)
SELECT
    grp, score, is_pos, identity, copies, unit_weight,
    cost_flagged / copies AS cost_flagged, cost_passed / copies AS cost_passed
FROM merged;

-- The chances of at most 0, 1, 2, ... draws, for a mean of up to 50.
CREATE OR REPLACE MACRO sqlroc_poisson_steps(mean) AS
list_transform(
    generate_series(0, CAST(12 + 2.2 * mean AS BIGINT)),
    lambda sqlroc_most: list_sum(list_transform(
        generate_series(0, sqlroc_most), lambda sqlroc_k: exp(sqlroc_k * ln(mean) - mean - lgamma(sqlroc_k + 1))))
);

CREATE OR REPLACE MACRO sqlroc_uniform(bits) AS (CAST(bits >> 12 AS DOUBLE) + 0.5) / 4503599627370496;

-- Above a mean of 50: a normal variate (Box-Muller), corrected for skew (Cornish-Fisher).
CREATE OR REPLACE MACRO sqlroc_large_poisson(mean, z) AS greatest(0, round(mean + sqrt(mean) * z + (z * z - 1) / 6));

CREATE OR REPLACE MACRO sqlroc_normal(bits) AS
sqrt(-2 * ln(sqlroc_uniform(bits))) * cos(2 * pi() * sqlroc_uniform(hash(bits)));

-- Each unit in each replicate, with how often it was drawn. Replicate 0 is the data as they are.
CREATE OR REPLACE MACRO sqlroc_draws(units, samples) AS TABLE
WITH poisson AS (
    SELECT copies, sqlroc_poisson_steps(copies) AS steps
    FROM (SELECT DISTINCT copies FROM query_table(units) WHERE copies <= 50)
),
chances AS (
    SELECT u.*, steps, steps[1] AS none, steps[2] AS one, steps[3] AS two, steps[4] AS three
    FROM query_table(units) AS u LEFT JOIN poisson USING (copies)
),
rolled AS (
    SELECT c.* REPLACE (s.part AS grp), s.replicate, hash(xor(identity, salt)) AS bits, sqlroc_uniform(bits) AS roll
    FROM chances AS c
    JOIN query_table(samples) AS s ON c.grp IS NOT DISTINCT FROM s.grp
)
SELECT
    *,
    CASE
        WHEN replicate = 0 THEN copies
        WHEN roll < three THEN CAST(roll >= none AS DOUBLE) + CAST(roll >= one AS DOUBLE) + CAST(roll >= two AS DOUBLE)
        WHEN copies <= 50 THEN len(list_filter(steps, lambda sqlroc_step: sqlroc_step <= roll))
        ELSE sqlroc_large_poisson(copies, sqlroc_normal(bits))
    END AS drawn
FROM rolled;

-- The draws as rows for the sweep, each `times` over.
CREATE OR REPLACE MACRO sqlroc_repeat(draws, times) AS TABLE
SELECT
    grp, is_pos, score, unit_weight * repeats AS weight,
    cost_flagged * repeats AS cost_flagged, cost_passed * repeats AS cost_passed, 0e0 AS cost_reviewed
FROM (SELECT *, times AS repeats FROM query_table(draws))
WHERE repeats > 0;

-- A percentile interval of n sorted values ends this many places from either end.
CREATE OR REPLACE MACRO sqlroc_tail_count(n, level) AS
greatest(1, CAST(floor((n + 1) * (1 - sqlroc_double(level)) / 2 + 1e-9) AS BIGINT));

-- The default is 2,000 replicates on up to 10,000 distinct scores. More scores give a narrow interval, and need fewer.
CREATE OR REPLACE MACRO sqlroc_default_replicates(n_scores) AS sqlroc_clamp(floor(2e7 / greatest(n_scores, 1)), 200, 2000);

-- A rule's threshold with a percentile interval from resampled rows; an end that the rows cannot bound is NULL.
-- `apparent` is the rule's own measure on the rows that chose the threshold, and `out_of_bag` its mean on the rows
-- that each replicate left out. Rules are as in validate_cutoff. Weighted rows need weight_kind.
CREATE OR REPLACE MACRO bootstrap_cutoff(
    source, label, score, rule := 'youden', replicates := NULL, seed := 0, level := 0.95, weight_kind := NULL,
    cost_fp := NULL, cost_fn := NULL, cost_tp := 0, cost_tn := 0, max_flagged := NULL,
    maximize := 'f1', min_recall := 0, min_specificity := 0, min_precision := 0, max_flag_rate := 1,
    group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(rule, maximize, limits, replicates, seed, level, weight_kind, lower_is_positive) AS (
    SELECT
        rule, maximize, sqlroc_limits(min_recall, min_specificity, min_precision, max_flagged, max_flag_rate),
        replicates, seed, level, CAST(weight_kind AS VARCHAR), lower_is_positive
    WHERE sqlroc_check_level(level) AND sqlroc_check_whole('seed', seed, 0, 9007199254740992)
        AND sqlroc_check_whole('replicates', coalesce(replicates, 2), 2, 10000)
        AND sqlroc_check_rule(rule, maximize, min_recall, min_specificity, min_precision, max_flagged, max_flag_rate)
),
sqlroc_rows AS MATERIALIZED (
    SELECT r.*
    FROM sqlroc_rule_input(
        source, label, score, group_by, weight, lower_is_positive, rule, cost_fp, cost_fn, cost_tp, cost_tn, NULL
    ) AS r CROSS JOIN sqlroc_given AS given
    WHERE sqlroc_check_weight_kind(given.weight_kind, r.weight)
),
sqlroc_alike AS MATERIALIZED (FROM sqlroc_units('sqlroc_rows')),
sqlroc_groups AS MATERIALIZED (
    SELECT
        grp, sqlroc_total(missing) AS n_missing, count(DISTINCT r.score) AS n_scores,
        min(r.score) FILTER (is_pos) AS lowest_pos, max(r.score) FILTER (NOT is_pos) AS highest_neg
    FROM sqlroc_rows AS r
    GROUP BY grp
),
sqlroc_replicates AS (
    SELECT
        grp, hash(CAST(given.seed AS BIGINT)) AS salt,
        unnest(range(CAST(coalesce(given.replicates, sqlroc_default_replicates(n_scores)) AS BIGINT) + 1)) AS replicate
    FROM sqlroc_groups CROSS JOIN sqlroc_given AS given
),
sqlroc_samples AS MATERIALIZED (
    SELECT grp, replicate, row_number() OVER () AS part, hash(salt, replicate) AS salt FROM sqlroc_replicates
),
sqlroc_drawn AS NOT MATERIALIZED (FROM sqlroc_draws('sqlroc_alike', 'sqlroc_samples')),
sqlroc_in_bag AS MATERIALIZED (FROM sqlroc_repeat('sqlroc_drawn', drawn)),
sqlroc_left_out AS (
    -- How many of a unit's copies all of its draws miss, on average: exact for a single row.
    FROM sqlroc_repeat(
        'sqlroc_drawn',
        CASE
            WHEN replicate = 0 OR drawn = 0 THEN copies
            WHEN copies > 1 THEN copies * power(1 - 1 / copies, drawn)
        END)
),
sqlroc_scale AS MATERIALIZED (FROM sqlroc_bin_scale('sqlroc_alike', 1)),
sqlroc_binned AS NOT MATERIALIZED (FROM sqlroc_with_bins('sqlroc_in_bag', 'sqlroc_scale')),
sqlroc_bins AS (FROM sqlroc_bin_steps('sqlroc_binned')),
sqlroc_swept_bins AS (FROM sqlroc_bin_points('sqlroc_bins')),
sqlroc_verdicts AS (FROM sqlroc_rule_verdicts('sqlroc_swept_bins', rule)),
sqlroc_near AS (FROM sqlroc_open('sqlroc_binned', 'sqlroc_verdicts')),
sqlroc_choices AS (FROM sqlroc_choose('sqlroc_near', rule)),
sqlroc_outcomes AS (
    SELECT
        s.grp, replicate, c.chosen AS cutoff, n_flagged,
        sqlroc_rule_value(given.rule, given.maximize, tp, fp, fn, tn, mean_cost) AS value
    FROM sqlroc_samples AS s
    LEFT JOIN sqlroc_choices AS c ON c.grp = s.part
    LEFT JOIN sqlroc_judge('sqlroc_left_out', 'sqlroc_choices') AS j ON j.grp = s.part
    CROSS JOIN sqlroc_given AS given
),
sqlroc_gathered AS (
    SELECT
        grp, min(cutoff) FILTER (replicate = 0) AS cutoff, min(value) FILTER (replicate = 0) AS apparent,
        min(n_flagged) FILTER (replicate = 0) AS n_flagged,
        list(cutoff ORDER BY cutoff ASC) FILTER (replicate > 0 AND cutoff IS NOT NULL) AS cutoffs,
        avg(value ORDER BY replicate ASC) FILTER (replicate > 0) AS out_of_bag
    FROM sqlroc_outcomes
    GROUP BY grp
),
sqlroc_ends AS (
    -- No replicate can miss a positive below the lowest, or flag a negative above the highest. New rows can.
    SELECT
        g.*, n_missing, cutoffs[sqlroc_tail_count(len(cutoffs), given.level)] AS low,
        cutoffs[-sqlroc_tail_count(len(cutoffs), given.level)] AS high,
        CASE WHEN low > lowest_pos THEN sqlroc_turn(low, given.lower_is_positive) END AS loosest,
        CASE WHEN high <= highest_neg THEN sqlroc_turn(high, given.lower_is_positive) END AS strictest
    FROM sqlroc_gathered AS g
    JOIN sqlroc_groups AS m ON g.grp IS NOT DISTINCT FROM m.grp
    CROSS JOIN sqlroc_given AS given
),
sqlroc_result AS (
    SELECT
        grp, 0 AS place, sqlroc_turn(cutoff, given.lower_is_positive) AS threshold,
        CASE WHEN given.lower_is_positive THEN strictest ELSE loosest END AS ci_low,
        CASE WHEN given.lower_is_positive THEN loosest ELSE strictest END AS ci_high,
        apparent, out_of_bag, coalesce(len(cutoffs), 0) AS n_replicates,
        unnest(sqlroc_cutoff_ending(n_missing, sqlroc_like(n_flagged, n_missing), given.lower_is_positive))
    FROM sqlroc_ends CROSS JOIN sqlroc_given AS given
)
FROM sqlroc_output('sqlroc_result', group_by);
