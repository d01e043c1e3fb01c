-- The percentile interval of each group's sorted `cutoffs`. A rule cannot tell thresholds apart between two rows, so
-- the low end moves on to the next positive, and the high end to the next negative. No replicate can pass the last of
-- those, as new rows can: where twice a tail's share of the replicates stop there, that end is NULL.
-- In an audit, hidden positives may outweigh all the light ones, so only a heavy one can bound the low end.
CREATE OR REPLACE MACRO sqlroc_cutoff_interval(gathered, units) AS TABLE
WITH percentiles AS (
    SELECT
        grp, greatest(1, CAST(floor((len(cutoffs) + 1) * (1 - sqlroc_double(given.level)) / 2 + 1e-9) AS BIGINT))
            AS tail,
        cutoffs[tail] AS low, cutoffs[least(2 * tail, len(cutoffs))] AS inner_low,
        cutoffs[-tail] AS high, cutoffs[-least(2 * tail, len(cutoffs))] AS inner_high
    FROM query_table(gathered) CROSS JOIN sqlroc_given AS given
),
bounding_units AS (SELECT *, is_pos AND unit_weight >= hidden / 2 AS is_heavy_pos FROM query_table(units))
SELECT
    p.grp,
    CASE
        WHEN bool_or(is_heavy_pos AND score < inner_low)
            THEN coalesce(max(score) FILTER (is_heavy_pos AND score < low), low)
    END AS loosest,
    CASE WHEN bool_or(NOT is_pos AND score >= inner_high)
        THEN coalesce(min(score) FILTER (NOT is_pos AND score >= high), NULLIF(high, sqlroc_infinity())) END
            AS strictest
FROM percentiles AS p JOIN bounding_units AS u ON p.grp IS NOT DISTINCT FROM u.grp
GROUP BY p.grp, low, high;

-- The default is 2,000 replicates on up to 10,000 distinct scores. More scores give a narrow interval and need fewer,
-- so replicates times scores stays at 2e7, down to 200 replicates.
CREATE OR REPLACE MACRO sqlroc_default_replicates(n_scores) AS
sqlroc_clamp(floor(2e7 / greatest(n_scores, 1)), 200, 2000);

-- How far apart the groups' first_part numbers lie. It exceeds the limit of 10,000 replicates, so none overlap.
CREATE OR REPLACE MACRO sqlroc_most_parts() AS 16384;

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
    -- The largest seed is 2^53, up to which a DOUBLE holds every whole number.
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
-- Replicate r of a group is swept as the part first_part + r.
sqlroc_groups AS MATERIALIZED (
    SELECT
        grp, bool_or(is_float) AS is_float, sqlroc_total(missing) AS n_missing,
        hash(CAST(min(given.seed) AS BIGINT)) AS salt,
        CAST(coalesce(min(given.replicates), sqlroc_default_replicates(count(DISTINCT r.score))) AS BIGINT) + 1
            AS n_parts,
        sqlroc_most_parts() * row_number() OVER () AS first_part
    FROM sqlroc_rows AS r CROSS JOIN sqlroc_given AS given
    GROUP BY grp
),
sqlroc_scale AS MATERIALIZED (FROM sqlroc_bin_scale('sqlroc_alike', 16)),
sqlroc_binned AS (FROM sqlroc_with_bins('sqlroc_alike', 'sqlroc_scale')),
-- What the replicates draw from. It is sorted by bin, so that the totals being added to stay in the CPU's cache.
sqlroc_urn AS MATERIALIZED (
    SELECT c.*, salt, n_parts, first_part
    FROM sqlroc_chances('sqlroc_binned') AS c JOIN sqlroc_groups AS g ON c.grp IS NOT DISTINCT FROM g.grp
    ORDER BY first_part ASC, score_bin ASC
),
-- A join with the replicates would run on one thread. Drawing again takes less than keeping the draws.
sqlroc_entries AS NOT MATERIALIZED (SELECT *, unnest(range(n_parts)) AS replicate FROM sqlroc_urn),
sqlroc_drawn AS NOT MATERIALIZED (FROM sqlroc_draws('sqlroc_entries')),
sqlroc_in_bag AS (FROM sqlroc_repeat('sqlroc_drawn', drawn)),
sqlroc_left_out AS (
    -- How many of a unit's copies all of its draws miss, on average: exact for a single row.
    FROM sqlroc_repeat(
        'sqlroc_drawn',
        CASE
            WHEN replicate = 0 OR drawn = 0 THEN copies
            WHEN copies > 1 THEN copies * power(1 - 1 / copies, drawn)
        END)
),
sqlroc_bins AS (FROM sqlroc_bin_steps('sqlroc_in_bag')),
sqlroc_swept_bins AS (FROM sqlroc_bin_points('sqlroc_bins')),
sqlroc_judged_bins AS (FROM sqlroc_rule_verdicts('sqlroc_swept_bins', rule)),
sqlroc_verdicts AS MATERIALIZED (FROM sqlroc_narrow_verdicts('sqlroc_judged_bins')),
sqlroc_wanted AS (
    SELECT u.*, v.grp - first_part AS replicate
    FROM sqlroc_urn AS u
    JOIN sqlroc_verdicts AS v ON v.is_wanted AND v.bin = score_bin AND v.grp - v.grp % sqlroc_most_parts() = first_part
),
sqlroc_redrawn AS (FROM sqlroc_draws('sqlroc_wanted')),
sqlroc_wanted_rows AS (FROM sqlroc_repeat('sqlroc_redrawn', drawn)),
sqlroc_near AS (FROM sqlroc_open('sqlroc_wanted_rows', 'sqlroc_verdicts')),
sqlroc_choices AS (FROM sqlroc_choose('sqlroc_near', rule)),
sqlroc_outcomes AS (
    SELECT
        s.grp, replicate, c.chosen AS cutoff, n_flagged,
        sqlroc_rule_value(given.rule, given.maximize, tp, fp, fn, tn, mean_cost) AS value
    FROM (SELECT grp, unnest(range(n_parts)) AS replicate, first_part FROM sqlroc_groups) AS s
    LEFT JOIN sqlroc_choices AS c ON c.grp = first_part + replicate
    LEFT JOIN sqlroc_judge('sqlroc_left_out', 'sqlroc_choices') AS j ON j.grp = first_part + replicate
    CROSS JOIN sqlroc_given AS given
),
sqlroc_gathered AS MATERIALIZED (
    SELECT
        grp, min(cutoff) FILTER (replicate = 0) AS cutoff, min(value) FILTER (replicate = 0) AS apparent,
        min(n_flagged) FILTER (replicate = 0) AS n_flagged,
        list(cutoff ORDER BY cutoff ASC) FILTER (replicate > 0 AND cutoff IS NOT NULL) AS cutoffs,
        avg(value ORDER BY replicate ASC) FILTER (replicate > 0) AS out_of_bag
    FROM sqlroc_outcomes
    GROUP BY grp
),
sqlroc_audited AS (FROM sqlroc_with_hidden('sqlroc_alike', 'sqlroc_rows', weight_kind)),
sqlroc_result AS (
    SELECT
        g.grp, 0 AS place, sqlroc_cutoff(cutoff, is_float, given.lower_is_positive) AS threshold,
        sqlroc_cutoff(CASE WHEN given.lower_is_positive THEN strictest ELSE loosest END, is_float,
            given.lower_is_positive) AS ci_low,
        sqlroc_cutoff(CASE WHEN given.lower_is_positive THEN loosest ELSE strictest END, is_float,
            given.lower_is_positive) AS ci_high,
        apparent, out_of_bag, coalesce(len(cutoffs), 0) AS n_replicates,
        unnest(sqlroc_cutoff_ending(n_missing, sqlroc_like(coalesce(n_flagged, 0), n_missing), given.lower_is_positive))
    FROM sqlroc_gathered AS g
    JOIN sqlroc_groups AS m ON g.grp IS NOT DISTINCT FROM m.grp
    LEFT JOIN sqlroc_cutoff_interval('sqlroc_gathered', 'sqlroc_audited') AS i ON g.grp IS NOT DISTINCT FROM i.grp
    CROSS JOIN sqlroc_given AS given
)
FROM sqlroc_output('sqlroc_result', group_by);
