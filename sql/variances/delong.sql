-- DeLong's variance of an AUC. A row's `loss` is the share of the other class that it is ranked wrongly
-- against, ties counting half. In either class the mean loss is 1 - AUC, and the variance of the
-- AUC is the sum of the variances of those two means.
-- pos_size and neg_size are the classes' effective numbers of rows.
-- A row's `spread` is its weight in a variance: the square of a sampling weight, or else the weight itself.

-- How many observations a weight stands for: the rows seen, or else the weight itself.
CREATE OR REPLACE MACRO sqlroc_observations(is_sampling, weight, n_rows) AS
CAST(CASE WHEN is_sampling THEN n_rows ELSE weight END AS DOUBLE);

-- The variance of a class's mean loss, from its sums of spread, spread * loss and spread * loss^2.
CREATE OR REPLACE MACRO sqlroc_mean_variance(spreads, losses, squared_losses, mean, n, observations) AS
sqlroc_unbiased(
    sqlroc_ratio(sqlroc_beyond_noise(squared_losses, mean * (2 * losses - mean * spreads)), sqlroc_times(n, n)),
    observations
);

-- The areas of each group, and the AUC's standard error.
-- A negative's loss is made of the positives at or below it, so each corner adds its share to those above.
CREATE OR REPLACE MACRO sqlroc_areas(input_rows, by_number := false) AS TABLE
WITH spread_corners AS (
    SELECT
        c.*, sqlroc_ratio(fp - neg / 2e0, n_neg) AS loss,
        sqlroc_spread(given.is_sampling, weight, pos_squares) AS own,
        sqlroc_spread(given.is_sampling, neg, neg_squares) AS tied,
        sqlroc_spread(given.is_sampling, fp - neg, fp_squares - neg_squares) AS above
    FROM sqlroc_corners(input_rows, by_number := by_number) AS c CROSS JOIN sqlroc_given AS given
),
area_sums AS (
    SELECT
        grp, n_pos, n_neg, n_missing, bool_and(is_unweighted) AS is_unweighted,
        min(pos_rows) AS pos_rows, min(all_pos_squares) AS all_pos_squares,
        min(neg_rows) AS neg_rows, min(all_neg_squares) AS all_neg_squares,
        sqlroc_auc(weight, twice_lost, n_pos, n_neg) AS auc,
        sqlroc_average_precision(weight, tp, fp, n_pos) AS average_precision,
        sqlroc_ks(pos, neg, tp, fp, n_pos, n_neg) AS ks,
        sqlroc_total(own * loss) AS pos_losses, sqlroc_total(own * loss * loss) AS pos_squared_losses,
        sqlroc_ratio(sqlroc_total(weight * (above + tied / 2)), n_pos) AS neg_losses,
        sqlroc_ratio(
            sqlroc_total(weight * (above * (2e0 * fn + pos) + tied * (fn + pos / 4e0))), sqlroc_times(n_pos, n_pos)
        ) AS neg_squared_losses
    FROM spread_corners
    GROUP BY grp, n_pos, n_neg, n_missing
),
area_spreads AS (
    SELECT
        a.*, sqlroc_spread(given.is_sampling, n_pos, all_pos_squares) AS pos_spread,
        sqlroc_spread(given.is_sampling, n_neg, all_neg_squares) AS neg_spread,
        sqlroc_observations(given.is_sampling, n_pos, pos_rows) AS pos_seen,
        sqlroc_observations(given.is_sampling, n_neg, neg_rows) AS neg_seen,
        sqlroc_hidden(given.weight_kind, n_pos, all_pos_squares, pos_rows, n_neg, all_neg_squares, neg_rows) AS hidden
    FROM area_sums AS a CROSS JOIN sqlroc_given AS given
),
area_variances AS (
    SELECT
        grp, n_pos, n_neg, n_missing, auc, average_precision, ks, is_unweighted, hidden,
        sqlroc_kish(n_pos, pos_spread) AS pos_size, sqlroc_kish(n_neg, neg_spread) AS neg_size,
        sqlroc_mean_variance(pos_spread, pos_losses, pos_squared_losses, 1 - auc, n_pos, pos_seen) AS pos_variance,
        sqlroc_mean_variance(neg_spread, neg_losses, neg_squared_losses, 1 - auc, n_neg, neg_seen) AS neg_variance
    FROM area_spreads
)
SELECT *, sqrt(pos_variance + neg_variance) AS se FROM area_variances;

-- Adds `lost`: the weight of the other class that a row is ranked wrongly against, ties counting half. Clusters and
-- pairs of models need it for each row.
CREATE OR REPLACE MACRO sqlroc_with_lost(input_rows) AS TABLE
SELECT
    *,
    CASE
        WHEN is_pos THEN sqlroc_count(sum(neg) OVER from_top) - sqlroc_count(sum(neg) OVER at_score) / 2e0
        ELSE sqlroc_count(sum(pos) OVER to_bottom) - sqlroc_count(sum(pos) OVER at_score) / 2e0
    END AS lost
FROM query_table(input_rows)
WINDOW
    from_top AS (PARTITION BY grp ORDER BY score DESC NULLS LAST),
    at_score AS (from_top RANGE CURRENT ROW),
    to_bottom AS (from_top RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING);

-- An aggregate over rows: the variance of the mean of `lost` in one class, whose weight is `weight`.
CREATE OR REPLACE MACRO sqlroc_lost_variance(lost, weight, is_sampling) AS
sqlroc_mean_variance(
    sqlroc_total(sqlroc_spread(is_sampling, weight, sqlroc_times(weight, weight))),
    sqlroc_total(sqlroc_spread(is_sampling, weight, sqlroc_times(weight, weight)) * lost),
    sqlroc_total(sqlroc_spread(is_sampling, weight, sqlroc_times(weight, weight)) * lost * lost),
    sqlroc_ratio(sqlroc_total(weight * lost), sqlroc_total(weight)), sqlroc_total(weight),
    sum(CASE WHEN weight > 0 THEN sqlroc_observations(is_sampling, weight, 1) END)
);

-- An aggregate over rows: a class's effective number of observations.
CREATE OR REPLACE MACRO sqlroc_class_size(weight, is_sampling) AS
sqlroc_kish(sqlroc_total(weight), sqlroc_total(sqlroc_spread(is_sampling, weight, sqlroc_times(weight, weight))));

-- The standard error from rows with `lost`, each of which is an observation.
CREATE OR REPLACE MACRO sqlroc_independent_se(lost_rows) AS TABLE
SELECT
    grp, sqlroc_class_size(pos, given.is_sampling) AS pos_size, sqlroc_class_size(neg, given.is_sampling) AS neg_size,
    sqlroc_ratio(sqlroc_lost_variance(lost, pos, given.is_sampling), power(sqlroc_total(neg), 2)) AS pos_variance,
    sqlroc_ratio(sqlroc_lost_variance(lost, neg, given.is_sampling), power(sqlroc_total(pos), 2)) AS neg_variance,
    sqrt(pos_variance + neg_variance) AS se
FROM query_table(lost_rows) CROSS JOIN sqlroc_given AS given
GROUP BY grp;

-- Obuchowski's form, from rows with their cluster as key: clusters are the observations, and one with
-- both classes ties the two means together. A large cluster pulls the mean towards itself, so its residual is too
-- small: `corrected_se` makes up for that, as Bell and McCaffrey do.
CREATE OR REPLACE MACRO sqlroc_clustered_se(lost_rows) AS TABLE
WITH clusters AS (
    SELECT
        grp, sqlroc_total(pos) AS pos, sqlroc_total(pos * lost) AS pos_lost,
        sqlroc_total(neg) AS neg, sqlroc_total(neg * lost) AS neg_lost
    FROM query_table(lost_rows)
    WHERE is_pos IS NOT NULL
    GROUP BY grp, key, sqlroc_bytes(key)
),
cluster_totals AS (
    SELECT
        *, sum(pos) OVER whole AS n_pos, sum(pos_lost) OVER whole AS all_pos_lost,
        sum(neg) OVER whole AS n_neg, sum(neg_lost) OVER whole AS all_neg_lost
    FROM clusters
    WINDOW whole AS (PARTITION BY grp)
),
residuals AS (
    SELECT
        grp, pos, neg,
        sqlroc_ratio(pos_lost - pos * sqlroc_ratio(all_pos_lost, n_pos), sqlroc_times(n_pos, n_neg)) AS pos_residual,
        sqlroc_ratio(neg_lost - neg * sqlroc_ratio(all_neg_lost, n_neg), sqlroc_times(n_pos, n_neg)) AS neg_residual,
        sqlroc_ratio(pos_residual, sqrt(1 - sqlroc_ratio(pos, n_pos)))
            + sqlroc_ratio(neg_residual, sqrt(1 - sqlroc_ratio(neg, n_neg))) AS corrected_residual
    FROM cluster_totals
),
variances AS (
    SELECT
        grp, sqlroc_class_size(pos, true) AS pos_size, sqlroc_class_size(neg, true) AS neg_size,
        sqlroc_unbiased(sum(pos_residual * pos_residual), sum(sign(pos))) AS pos_variance,
        sqlroc_unbiased(sum(neg_residual * neg_residual), sum(sign(neg))) AS neg_variance,
        sqlroc_unbiased(sum(pos_residual * neg_residual), count(*)) AS covariance,
        sqrt(sum(corrected_residual * corrected_residual)) AS corrected_se
    FROM residuals
    GROUP BY grp
)
SELECT *, sqrt(sqlroc_clamp(pos_variance + neg_variance + 2 * covariance, 0, sqlroc_infinity())) AS se FROM variances;

-- What the default methods take from clusters. A class's size lies between its clusters and its rows: the rows are
-- divided by the design effect, which is the variance by clusters over that by rows. A class of fewer than two
-- clusters, by their size, leaves no degree of freedom, and `df` is NULL.
CREATE OR REPLACE MACRO sqlroc_cluster_evidence(lost_rows) AS TABLE
WITH both_errors AS (
    SELECT
        c.*, r.pos_size AS pos_row_size, r.neg_size AS neg_row_size, least(c.pos_size, c.neg_size) AS n_clusters,
        -- The 1e-9 keeps rounding noise from passing for a variance.
        coalesce(power(r.se / greatest(r.se, c.corrected_se, 1e-9), 2), 0) AS row_worth
    FROM sqlroc_clustered_se(lost_rows) AS c
    JOIN sqlroc_independent_se(lost_rows) AS r ON c.grp IS NOT DISTINCT FROM r.grp
)
SELECT
    grp, se, corrected_se, CASE WHEN n_clusters > 2 - 1e-9 THEN n_clusters - 1 END AS df,
    greatest(pos_size, pos_row_size * row_worth) AS pos_size, greatest(neg_size, neg_row_size * row_worth) AS neg_size
FROM both_errors;

-- The AUC, as an aggregate over rows with `lost`.
CREATE OR REPLACE MACRO sqlroc_auc_of_rows(lost, pos, neg) AS
sqlroc_auc(pos, 2 * lost, sqlroc_total(pos), sqlroc_total(neg));
