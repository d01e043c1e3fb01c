-- Ratios of recall and specificity, and what follows from them at another prevalence.

-- How many more hits a cluster has than the overall rate would give it, times the total of all hits and misses. It is 0
-- where that is only noise.
CREATE OR REPLACE MACRO sqlroc_beyond_share(hits, misses, all_hits, all_misses) AS
sqlroc_beyond_noise(sqlroc_times(hits, all_misses), sqlroc_times(misses, all_hits))
- sqlroc_beyond_noise(sqlroc_times(misses, all_hits), sqlroc_times(hits, all_misses));

-- How far recall and specificity rise and fall together from cluster to cluster.
CREATE OR REPLACE MACRO sqlroc_class_correlation(cells) AS TABLE
WITH residuals AS (
    SELECT
        grp, sqlroc_beyond_share(tp, fn, sum(tp) OVER whole, sum(fn) OVER whole) AS of_recall,
        sqlroc_beyond_share(tn, fp, sum(tn) OVER whole, sum(fp) OVER whole) AS of_specificity
    FROM query_table(cells)
    WINDOW whole AS (PARTITION BY grp)
)
SELECT
    grp,
    coalesce(sqlroc_ratio(
        sum(of_recall * of_specificity), sqrt(sum(of_recall * of_recall)) * sqrt(sum(of_specificity * of_specificity))
    ), 0) AS correlation
FROM residuals
GROUP BY grp;

-- The top or the bottom of a ratio. `low` and `high` end its own interval, and `down` and `up` are their distances from
-- `value` on the log scale. `middle` is the value after padding empty cells, and `error` is the standard error of its
-- logarithm.
CREATE OR REPLACE MACRO sqlroc_term(value, low, high, middle, error) AS {
    'value': value, 'down': -ln(sqlroc_ratio(NULLIF(low, 0), value)), 'up': ln(sqlroc_ratio(NULLIF(high, 0), value)),
    'low': low, 'high': high, 'middle': middle, 'error': error
};

-- The factor that two errors on the log scale make together. The cap of 300 keeps it and its products finite.
CREATE OR REPLACE MACRO sqlroc_together(u, v, correlation) AS
exp(sqlroc_clamp(sqrt(u * u + v * v + 2 * correlation * u * v), 0, 300));

CREATE OR REPLACE MACRO sqlroc_odds_of(rate) AS sqlroc_ratio(rate, 1 - rate);

-- The likelihood ratios and the odds ratio, with intervals on the log scale (Simel's and Woolf's). Those are too
-- narrow where a cell has under 10 rows, so there they take in the interval that the two rates' own give
-- (Zou and Donner).
CREATE OR REPLACE MACRO sqlroc_ratio_intervals(rates, cells) AS TABLE
WITH padded AS (
    -- An empty cell adds half a row to all four.
    SELECT
        *, min(least(a, b)) OVER whole AS fewest,
        CASE WHEN estimate IS NULL THEN NULL WHEN fewest = 0 THEN 0.5 ELSE 0 END AS half,
        sqlroc_share((a + half) * hit_unit, (b + half) * miss_unit) AS middle,
        sqrt(sqlroc_ratio(1, a + half) + sqlroc_ratio(1, b + half)) AS error, sqlroc_share(misses, hits) AS rest
    FROM query_table(rates)
    WHERE metric IN ('recall', 'specificity')
    WINDOW whole AS (PARTITION BY grp)
),
terms AS MATERIALIZED (
    SELECT
        grp, metric, fewest,
        sqlroc_term(estimate, ci_low, ci_high, middle, (1 - middle) * error) AS rate,
        sqlroc_term(rest, 1 - ci_high, 1 - ci_low, 1 - middle, middle * error) AS complement,
        sqlroc_term(
            sqlroc_ratio(hits, misses), sqlroc_odds_of(ci_low), sqlroc_odds_of(ci_high), sqlroc_odds_of(middle), error
        ) AS odds,
        sqlroc_term(
            sqlroc_ratio(misses, hits), sqlroc_odds_of(1 - ci_high), sqlroc_odds_of(1 - ci_low),
            sqlroc_odds_of(1 - middle), error
        ) AS against
    FROM padded
),
ratios AS (
    SELECT r.grp, r.fewest, greatest(correlation, 0) AS correlation, unnest([
        {'metric': 'lr_pos', 'top': r.rate, 'bottom': s.complement},
        {'metric': 'lr_neg', 'top': r.complement, 'bottom': s.rate},
        {'metric': 'dor', 'top': r.odds, 'bottom': s.against}
    ], max_depth := 2)
    FROM terms AS r
    JOIN terms AS s ON r.grp IS NOT DISTINCT FROM s.grp AND r.metric = 'recall' AND s.metric = 'specificity'
    JOIN sqlroc_class_correlation(cells) AS c ON r.grp IS NOT DISTINCT FROM c.grp
),
spans AS (
    SELECT
        r.*, sqlroc_ratio(top.value, bottom.value) AS estimate, sqlroc_ratio(top.middle, bottom.middle) AS middle,
        -- 0 over 0 says nothing, and neither does infinity over infinity.
        middle > 0 AND (top.value > 0 OR top.value IS DISTINCT FROM bottom.value) AS is_defined,
        sqlroc_together(given.z * top.error, given.z * bottom.error, correlation) AS span,
        CASE WHEN fewest < 10 - 1e-9 THEN sqlroc_together(top.down, bottom.up, correlation) END AS span_down,
        CASE WHEN fewest < 10 - 1e-9 THEN sqlroc_together(top.up, bottom.down, correlation) END AS span_up
    FROM ratios AS r CROSS JOIN sqlroc_given AS given
)
SELECT
    grp, metric, estimate, top.value AS if_positive, bottom.value AS if_negative,
    CASE WHEN is_defined THEN least(
        middle / span, estimate, estimate / span_down,
        CASE WHEN estimate IS NULL THEN sqlroc_ratio(top.low, bottom.high) END
    ) END AS ci_low,
    CASE WHEN is_defined THEN greatest(
        middle * span, estimate, estimate * span_up, CASE WHEN estimate = 0 THEN sqlroc_ratio(top.high, bottom.low) END
    ) END AS ci_high
FROM spans;

-- Bayes' rule: the chance of a positive after a result with this likelihood ratio.
CREATE OR REPLACE MACRO sqlroc_posterior(prevalence, ratio) AS sqlroc_share(prevalence * ratio, 1 - prevalence);

-- Precision and npv at given.prevalence. Their intervals are those of the likelihood ratios (Mercaldo's).
CREATE OR REPLACE MACRO sqlroc_predictive_values(ratios) AS TABLE
WITH chances AS (
    SELECT
        grp, metric = 'lr_pos' AS is_flagged,
        sqlroc_share(given.prevalence * if_positive, (1 - given.prevalence) * if_negative) AS chance,
        least(sqlroc_posterior(given.prevalence, ci_low), chance) AS low,
        greatest(sqlroc_posterior(given.prevalence, ci_high), chance) AS high,
        chance + ci_low IS NOT NULL AS has_interval
    FROM query_table(ratios) CROSS JOIN sqlroc_given AS given
    WHERE metric <> 'dor' AND given.prevalence IS NOT NULL
)
SELECT
    grp, CASE WHEN is_flagged THEN 'precision' ELSE 'npv' END AS metric,
    CASE WHEN is_flagged THEN chance ELSE 1 - chance END AS estimate,
    CASE WHEN NOT has_interval THEN NULL WHEN is_flagged THEN low ELSE 1 - high END AS ci_low,
    CASE WHEN NOT has_interval THEN NULL WHEN is_flagged THEN high ELSE 1 - low END AS ci_high
FROM chances;
