-- What a band adds to the PSI. A share of 0 has no logarithm, so by convention it counts as 0.0001.
CREATE OR REPLACE MACRO sqlroc_band_psi(share, expected) AS
(coalesce(NULLIF(share, 0), 1e-4) - coalesce(NULLIF(expected, 0), 1e-4))
* ln(coalesce(NULLIF(share, 0), 1e-4) / coalesce(NULLIF(expected, 0), 1e-4));

-- How many observations rows amount to. Under weights of no stated kind, that is unknown.
CREATE OR REPLACE MACRO sqlroc_sample_size(weight_kind, total, squares) AS
CASE
    WHEN weight_kind = 'frequency' THEN sqlroc_double(total)
    WHEN weight_kind IS NOT NULL OR total = squares THEN sqlroc_kish(total, squares)
END;

-- The chance of a Kolmogorov-Smirnov statistic over x, once it is scaled by the sizes. Below 0.2 that rounds to 1.
CREATE OR REPLACE MACRO sqlroc_kolmogorov_tail(x) AS
CASE
    WHEN x < 0.2 THEN 1
    WHEN x >= 0.2 THEN sqlroc_clamp(
        sqlroc_series(1, 20, 2 * power(-1, sqlroc_k - 1) * sqlroc_exp(-2 * power(sqlroc_k * x, 2))), 0, 1)
END;

-- The totals of each part, with its PSI and KS statistic and the reference's totals.
CREATE OR REPLACE MACRO sqlroc_shifts(parted_rows) AS TABLE
WITH steps AS (FROM sqlroc_near_scores(parted_rows)),
bands AS (
    SELECT
        grp, part, across_value, is_reference, is_whole_reference, band, fills_band,
        sqlroc_total(weight) AS in_band, sum(squares) AS squares, fsum(scores) AS scores,
        max(n_reference) AS n_reference, max(reference_squares) AS reference_squares,
        max(gap) FILTER (is_exact AND score IS NOT NULL AND n > 0) AS gap
    FROM sqlroc_against_reference('steps')
    GROUP BY grp, part, across_value, is_reference, is_whole_reference, band, fills_band
),
shares AS (
    SELECT
        *, sum(in_band) FILTER (is_reference) OVER (PARTITION BY grp, band, fills_band) AS reference_in_band,
        sum(in_band) FILTER (is_reference) OVER (PARTITION BY grp) AS reference_rows,
        sum(squares) FILTER (is_reference) OVER (PARTITION BY grp) AS reference_all_squares,
        sqlroc_ratio(in_band, sum(in_band) OVER (PARTITION BY grp, part)) AS share
    FROM sqlroc_with_a_reference('bands', parted_rows)
),
expectations AS (
    -- `if_empty` is what a band adds where a part has no row in it. The reference's parts share each band's `stake`.
    SELECT
        *, sqlroc_ratio(reference_in_band, reference_rows) AS expected, sqlroc_band_psi(0, expected) AS if_empty,
        CASE WHEN is_reference THEN sqlroc_ratio(in_band, reference_in_band) END AS stake,
        fsum(stake * if_empty) OVER (PARTITION BY grp) AS all_if_empty, fsum(stake) OVER (PARTITION BY grp) AS n_bands
    FROM shares
)
SELECT
    grp, part, across_value, is_reference,
    sqlroc_total(CASE WHEN band IS NULL THEN 0 ELSE in_band END) AS n,
    sqlroc_total(CASE WHEN band IS NULL THEN in_band ELSE 0 END) AS n_missing,
    sum(CASE WHEN band IS NOT NULL THEN squares END) AS scored_squares, sum(squares) AS all_squares,
    sqlroc_ratio(fsum(scores), n) AS mean_score,
    CASE WHEN max(n_reference) > 0
        THEN fsum(sqlroc_band_psi(share, expected)) + sqlroc_beyond_noise(max(all_if_empty), fsum(if_empty))
    END AS psi,
    CASE
        WHEN max(n_reference) = 0 OR n = 0 THEN NULL
        WHEN is_whole_reference THEN 0
        ELSE sqlroc_clamp(max(gap), 0, 1)
    END AS ks,
    max(n_bands) AS n_bands, max(n_reference) AS n_reference, max(reference_squares) AS reference_squares,
    max(reference_rows) AS reference_rows, max(reference_all_squares) AS reference_all_squares,
    coalesce(max(reference_in_band) FILTER (band IS NULL), sqlroc_beyond_noise(max(reference_rows), max(n_reference)))
        AS reference_missing
FROM expectations
GROUP BY grp, part, across_value, is_reference, is_whole_reference;

-- The shifts, with the PSI that chance alone gives, and a test. docs/watching-a-model.md describes both.
CREATE OR REPLACE MACRO sqlroc_tested_shifts(parted_rows) AS TABLE
WITH sized AS (
    SELECT
        s.*, sqlroc_sample_size(given.weight_kind, n + n_missing, all_squares) AS size,
        sqlroc_sample_size(given.weight_kind, reference_rows, reference_all_squares) AS reference_size,
        ks / sqrt(
            sqlroc_ratio(1, sqlroc_sample_size(given.weight_kind, n, scored_squares))
            + sqlroc_ratio(1, sqlroc_sample_size(given.weight_kind, n_reference, reference_squares))) AS scaled_ks,
        size * sqlroc_ratio(n_missing, n + n_missing) AS lost,
        reference_size * sqlroc_ratio(reference_missing, reference_rows) AS reference_lost,
        size / (size + reference_size) AS own_share,
        sqlroc_exp(-reference_size / n_bands * ln(1 + size / reference_size)) AS empty_chance
    FROM sqlroc_shifts(parted_rows) AS s CROSS JOIN sqlroc_given AS given
),
tails AS (
    -- If nothing has changed, each missing score is this part's with the chance own_share.
    SELECT
        *, CASE WHEN n = 0 THEN 1 ELSE sqlroc_kolmogorov_tail(scaled_ks) END AS ks_tail,
        lost > own_share * (lost + reference_lost) AS lost_more,
        CASE WHEN lost + reference_lost > 0 THEN 2 * sqlroc_binomial_cdf(
            CASE WHEN lost_more THEN reference_lost ELSE lost END, lost + reference_lost,
            CASE WHEN lost_more THEN own_share ELSE 1 - own_share END
        ) END AS lost_tail
    FROM sized
)
SELECT
    *,
    CASE WHEN NOT is_reference AND psi IS NOT NULL THEN
        (1 - empty_chance) * (n_bands - 1) * (1 / size + 1 / reference_size)
        + empty_chance * n_bands * sqlroc_band_psi(0, 1 / n_bands) * sign(round(n_bands) - 1)
    END AS psi_noise,
    CASE
        WHEN psi_noise IS NULL THEN NULL
        WHEN lost_tail IS NULL THEN ks_tail
        ELSE sqlroc_clamp(2 * least(ks_tail, lost_tail), 0, 1)
    END AS p_value
FROM tails;

-- Whether the scores have moved, which needs no label. For each value of the column `across`: the population stability
-- index on the quantile bins of `reference` or on the bands that begin at `edges`, with missing scores as a bin; the
-- two-sample Kolmogorov-Smirnov statistic; the index that chance alone would give; and a test.
CREATE OR REPLACE MACRO score_stability(
    source, score, across, reference, bins := 10, group_by := [], weight := 1, lower_is_positive := false,
    edges := NULL, weight_kind := NULL
) AS TABLE
WITH sqlroc_given(reference, bins, edges, weight_kind) AS (
    SELECT sqlroc_references(reference), sqlroc_double(bins), sqlroc_doubles(edges), CAST(weight_kind AS VARCHAR)
    WHERE sqlroc_check_whole('bins', bins, 1, 10000) AND sqlroc_check_flag('lower_is_positive', lower_is_positive)
        AND sqlroc_check_edges(edges, bins, -1.797e308, 1.797e308, 'that are finite')
        AND sqlroc_check_weight_kind(weight_kind, 1)
),
sqlroc_rows AS (FROM sqlroc_input(source, true, score, sqlroc_with_across(group_by, across), weight, false)),
sqlroc_parts AS MATERIALIZED (
    SELECT grp, part, across_value, p.score, is_float, p.weight FROM sqlroc_parted('sqlroc_rows', group_by) AS p
),
sqlroc_result AS (
    SELECT grp, across_value, 0 AS place, n, mean_score, psi, ks, n_missing, psi_noise, p_value
    FROM sqlroc_tested_shifts('sqlroc_parts')
)
FROM sqlroc_output('sqlroc_result', group_by, across := across);
