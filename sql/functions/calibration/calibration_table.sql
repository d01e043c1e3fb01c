-- The labelled rows, with the probability as it was given for their score. No costs are involved: the three cost
-- columns are borrowed because the sweep totals them. cost_flagged carries the weighted probability, cost_passed the
-- squared weight, and cost_reviewed the squared weight of a negative.
CREATE OR REPLACE MACRO sqlroc_probabilities(input_rows) AS TABLE
SELECT r.* REPLACE (
    sqlroc_turn(score, given.lower_is_positive) AS score,
    weight * sqlroc_turn(score, given.lower_is_positive) AS cost_flagged,
    sqlroc_times(weight, weight) AS cost_passed, sqlroc_times(neg, neg) AS cost_reviewed
)
FROM query_table(input_rows) AS r CROSS JOIN sqlroc_given AS given
WHERE sqlroc_check_probability(score, given.lower_is_positive) AND is_pos IS NOT NULL;

-- The rows with their bin of equal width.
CREATE OR REPLACE MACRO sqlroc_uniform_bins(probabilities) AS TABLE
WITH near_edges AS (
    SELECT r.*, given.bins AS n_bins, round(score * n_bins) AS edge
    FROM query_table(probabilities) AS r CROSS JOIN sqlroc_given AS given
),
binned AS (
    -- Comparing with the nearest edge is exact, which ceil(0.07 * 100) is not.
    SELECT
        *, greatest(1, CAST(edge AS BIGINT) + CAST(score > sqlroc_cut(edge / n_bins, is_float, false) AS BIGINT)) AS bin
    FROM near_edges
)
SELECT *, (bin - 1) / n_bins AS bin_low, bin / n_bins AS bin_high FROM binned;

-- The quantile bin of a score that has the weight `below` under it, of n in all. The edges are scikit-learn's, which
-- divide the n - 1 gaps between rows. Where weights are under 1, a typical weight replaces that 1. The 1e-9 keeps the
-- divisor above 0, and the 1e-13 keeps a score on an edge in the bin below.
CREATE OR REPLACE MACRO sqlroc_calibration_quantile(below, n, squares, bins) AS
CAST(sqlroc_clamp(
    ceil(coalesce(sqlroc_ratio(sqlroc_times(below, bins), greatest(n - least(sqlroc_ratio(squares, n), 1), 1e-9 * n)),
        0) * (1 - 1e-13)), 1, bins
) AS BIGINT);

-- The points with their quantile bin. Only the bins of the sweep that hold a quantile are opened.
CREATE OR REPLACE MACRO sqlroc_quantile_bins(probabilities) AS TABLE
SELECT
    p.*, score AS bin_low, high AS bin_high,
    sqlroc_calibration_quantile(fn + tn, n_pos + n_neg, sum(cost_passed) OVER (PARTITION BY grp), given.bins) AS bin
FROM sqlroc_points(
    probabilities,
    sqlroc_calibration_quantile(fn + tn, n_pos + n_neg, sum(cost_passed) OVER (PARTITION BY grp), given.bins)
    < sqlroc_calibration_quantile(
        fn + tn + pos + neg, n_pos + n_neg, sum(cost_passed) OVER (PARTITION BY grp), given.bins),
    n_opened := given.bins
) AS p CROSS JOIN sqlroc_given AS given
WHERE point > 0;

-- The bins between the edges of `arguments`.
CREATE OR REPLACE MACRO sqlroc_listed_edges(arguments) AS TABLE
WITH upper_edges AS (SELECT DISTINCT unnest(list_append(edges, 1)) AS bin_high FROM query_table(arguments))
SELECT
    row_number() OVER (ORDER BY bin_high ASC) AS bin, lag(bin_high, 1, 0) OVER (ORDER BY bin_high ASC) AS bin_low,
    bin_high
FROM upper_edges
WHERE bin_high > 0;

-- Whether an edge lies in a stretch of scores, as a DOUBLE or as a FLOAT.
CREATE OR REPLACE MACRO sqlroc_has_edge(low, high, edges) AS
len(list_filter(
    edges, lambda sqlroc_edge: sqlroc_edge BETWEEN low AND high OR sqlroc_as_float(sqlroc_edge) BETWEEN low AND high
)) > 0;

-- Replaceable: takes rows of sqlroc_probabilities, and gives them, or their totals, with their bin of given.edges.
-- Columns: grp, bin, bin_low, bin_high, pos, neg, cost_flagged, cost_passed, cost_reviewed.
CREATE OR REPLACE MACRO sqlroc_listed_bins(probabilities) AS TABLE
WITH kept_rows AS MATERIALIZED (FROM sqlroc_narrow(probabilities)),
listed_edges AS MATERIALIZED (
    SELECT *, sqlroc_cut(bin_high, (SELECT is_float FROM kept_rows LIMIT 1), false) AS cut
    FROM sqlroc_listed_edges('sqlroc_given')
),
cuts AS (SELECT list(cut) AS cuts FROM listed_edges),
near_points AS (
    SELECT p.*, 1 + len(list_filter(cuts, lambda sqlroc_cut: sqlroc_cut < score)) AS bin
    FROM sqlroc_points_of_kept('kept_rows', sqlroc_has_edge(score, high, given.edges), len(given.edges)) AS p
    CROSS JOIN cuts
    WHERE point > 0
)
FROM near_points JOIN listed_edges USING (bin);

-- The bins of each group, by `strategy`.
CREATE OR REPLACE MACRO sqlroc_calibration_bins(probabilities, strategy) AS TABLE
WITH by_uniform AS (FROM sqlroc_uniform_bins(probabilities)),
by_quantile AS (FROM sqlroc_quantile_bins(probabilities)),
by_edges AS (FROM sqlroc_listed_bins(probabilities))
SELECT
    grp, bin, sqlroc_total(pos) AS hits, sqlroc_total(neg) AS misses, fsum(cost_flagged) AS scores,
    sum(cost_passed) - sum(cost_reviewed) AS hit_squares, sum(cost_reviewed) AS miss_squares,
    min(bin_low) AS bin_low, max(bin_high) AS bin_high
FROM query_table(CASE WHEN strategy IN ('quantile', 'edges') THEN 'by_' || strategy ELSE 'by_uniform' END)
GROUP BY grp, bin;

CREATE OR REPLACE MACRO sqlroc_check_bins(bins, strategy) AS
sqlroc_check_whole('bins', bins, 1, 10000) AND sqlroc_check_choice('strategy', strategy, ['uniform', 'quantile']);

-- The mean score beside the observed rate of positives and its interval. The bins have equal width over [0, 1], equal
-- rows with strategy 'quantile', or the given edges. A score on an edge belongs to the bin below. Empty bins have no
-- row.
CREATE OR REPLACE MACRO calibration_table(
    source, label, score, bins := 10, group_by := [], weight := 1, lower_is_positive := false,
    strategy := 'uniform', edges := NULL, level := 0.95, weight_kind := NULL
) AS TABLE
WITH sqlroc_given(bins, edges, z, few_bounds, weight_kind, lower_is_positive) AS (
    SELECT
        sqlroc_double(bins), sqlroc_doubles(edges), sqlroc_z(level), sqlroc_few_bounds(level),
        CAST(weight_kind AS VARCHAR),
        lower_is_positive
    WHERE sqlroc_check_bins(bins, strategy) AND sqlroc_check_level(level) AND sqlroc_check_weight_kind(weight_kind, 1)
        AND sqlroc_check_edges(edges, bins, 0, 1, 'from 0 to 1')
        AND sqlroc_expect(edges IS NULL OR strategy = 'uniform', 'strategy', strategy, 'left out when edges are given.')
),
sqlroc_rows AS (FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive)),
sqlroc_chances AS (FROM sqlroc_probabilities('sqlroc_rows')),
sqlroc_bins AS (
    SELECT
        b.*, sqlroc_ratio(sum(hit_squares) OVER sqlroc_all_bins, sum(hits) OVER sqlroc_all_bins) AS pos_weight,
        sqlroc_ratio(sum(miss_squares) OVER sqlroc_all_bins, sum(misses) OVER sqlroc_all_bins) AS neg_weight,
        bool_and(hit_squares = hits AND miss_squares = misses) OVER sqlroc_all_bins AS is_unweighted
    FROM sqlroc_calibration_bins(
        'sqlroc_chances', CASE WHEN edges IS NULL THEN strategy ELSE 'edges' END
    ) AS b
    WINDOW sqlroc_all_bins AS (PARTITION BY grp)
),
sqlroc_audited AS (
    -- A hidden row weighs as much as the others in its bin.
    SELECT
        *, CASE WHEN hidden > 0 THEN sqlroc_ratio(hit_squares + miss_squares, hits + misses) ELSE 0 END AS hidden_here
    FROM sqlroc_with_hidden('sqlroc_bins', 'sqlroc_rows', weight_kind)
),
sqlroc_shares AS (
    -- Weights of an unknown kind have no variance.
    SELECT
        b.*, CASE WHEN is_unweighted OR given.weight_kind = 'frequency' THEN 1 END AS one_row,
        CASE WHEN sqlroc_is_sampling(given.weight_kind)
            THEN sqlroc_audited_unit(hits, hit_squares, coalesce(pos_weight, neg_weight), hidden_here)
            ELSE one_row END AS hit_unit,
        CASE WHEN sqlroc_is_sampling(given.weight_kind)
            THEN sqlroc_audited_unit(misses, miss_squares, coalesce(neg_weight, pos_weight), hidden_here)
            ELSE one_row END AS miss_unit
    FROM sqlroc_audited AS b CROSS JOIN sqlroc_given AS given
),
sqlroc_result AS (
    SELECT
        grp, bin AS place, bin, hits + misses AS n, sqlroc_ratio(scores, n) AS mean_score, estimate AS observed_rate,
        bin_low, bin_high, ci_low, ci_high
    FROM sqlroc_with_share_interval('sqlroc_shares')
)
FROM sqlroc_output('sqlroc_result', group_by);
