-- DeLong's variance of an AUC. A row's `loss` is the share of the other class that it is ranked wrongly
-- against, ties counting half. In either class the mean loss is 1 - AUC, and the variance of the
-- AUC is the sum of the variances of those two means.

CREATE OR REPLACE MACRO sqlroc_pos_loss(neg, fp, n_neg) AS sqlroc_ratio(fp - neg / 2e0, n_neg);

CREATE OR REPLACE MACRO sqlroc_neg_loss(pos, fn, n_pos) AS sqlroc_ratio(fn + pos / 2e0, n_pos);

CREATE OR REPLACE MACRO sqlroc_unbiased(scatter, n) AS CASE WHEN n > 1 THEN scatter * n / (n - 1) END;

-- The sum of spread * (loss - mean)^2, expanded so that it needs one pass.
CREATE OR REPLACE MACRO sqlroc_scatter(loss, spread, mean) AS
greatest(
    0, sqlroc_total(spread * loss * loss) - mean * (2 * sqlroc_total(spread * loss) - mean * sqlroc_total(spread))
);

-- An aggregate over points or rows: the variance of one class's mean loss. A sampling weight counts
-- as one observation with a squared weight, a frequency weight as that many observations.
CREATE OR REPLACE MACRO sqlroc_class_variance(loss, weight, n_rows, squares, weight_kind) AS
sqlroc_unbiased(
    sqlroc_ratio(
        sqlroc_scatter(
            loss, CASE WHEN weight_kind = 'sampling' THEN squares ELSE weight END,
            sqlroc_ratio(sqlroc_total(weight * loss), sqlroc_total(weight))),
        power(sqlroc_total(weight), 2)),
    sqlroc_total(CASE WHEN weight_kind = 'sampling' THEN n_rows ELSE weight END)
);

CREATE OR REPLACE MACRO sqlroc_auc_variance(
    pos_loss, neg_loss, pos, neg, pos_rows, neg_rows, pos_squares, neg_squares, weight_kind
) AS
sqlroc_class_variance(pos_loss, pos, pos_rows, pos_squares, weight_kind)
+ sqlroc_class_variance(neg_loss, neg, neg_rows, neg_squares, weight_kind);

CREATE OR REPLACE MACRO sqlroc_with_losses(points) AS TABLE
SELECT *, sqlroc_pos_loss(neg, fp, n_neg) AS pos_loss, sqlroc_neg_loss(pos, fn, n_pos) AS neg_loss
FROM query_table(points);

-- The standard error from points or rows that have pos_loss and neg_loss.
CREATE OR REPLACE MACRO sqlroc_independent_se(losses) AS TABLE
SELECT
    grp,
    sqrt(sqlroc_auc_variance(
        pos_loss, neg_loss, pos, neg, pos_rows, neg_rows, pos_squares, neg_squares, given.weight_kind)) AS se
FROM query_table(losses) CROSS JOIN sqlroc_given AS given
GROUP BY grp;

-- Obuchowski's form, from rows with their cluster as key: clusters are the observations, and one with
-- both classes ties the two means together.
CREATE OR REPLACE MACRO sqlroc_clustered_se(losses) AS TABLE
WITH clusters AS (
    SELECT
        grp, sqlroc_total(pos) AS pos, sqlroc_total(pos * pos_loss) AS pos_losses,
        sqlroc_total(neg) AS neg, sqlroc_total(neg * neg_loss) AS neg_losses
    FROM query_table(losses)
    WHERE sqlroc_expect(key IS NOT NULL, 'cluster', key, 'known on every row. Give such rows clusters of their own.')
    GROUP BY grp, key, sqlroc_bytes(key)
),
cluster_totals AS (
    SELECT
        *, sum(pos) OVER whole AS n_pos, sum(pos_losses) OVER whole AS all_pos_losses,
        sum(neg) OVER whole AS n_neg, sum(neg_losses) OVER whole AS all_neg_losses
    FROM clusters
    WINDOW whole AS (PARTITION BY grp)
),
residuals AS (
    SELECT
        grp, pos, neg,
        sqlroc_ratio(pos_losses - pos * sqlroc_ratio(all_pos_losses, n_pos), n_pos) AS pos_residual,
        sqlroc_ratio(neg_losses - neg * sqlroc_ratio(all_neg_losses, n_neg), n_neg) AS neg_residual
    FROM cluster_totals
),
variances AS (
    SELECT
        grp,
        sqlroc_unbiased(sum(pos_residual * pos_residual), sum(sign(pos)))
        + sqlroc_unbiased(sum(neg_residual * neg_residual), sum(sign(neg)))
        + 2 * sqlroc_unbiased(sum(pos_residual * neg_residual), count(*)) AS variance
    FROM residuals
    GROUP BY grp
)
SELECT grp, sqrt(sqlroc_clamp(variance, 0, sqlroc_infinity())) AS se FROM variances;

-- The level is checked here too, because this constant is computed before any row is. The list lets it be a subquery.
CREATE OR REPLACE MACRO sqlroc_z(level) AS
CASE WHEN sqlroc_check_level(level) THEN
    list_transform([sqlroc_double(level)], lambda sqlroc_level: sqlroc_critical_z(sqlroc_level))[1]
END;

-- The AUC with its standard error and DeLong interval, clipped to [0, 1]. Name a cluster column where
-- several rows come from one patient or customer. Weighted rows need weight_kind.
CREATE OR REPLACE MACRO auc_ci(
    source, label, score, level := 0.95, cluster := NULL, weight_kind := NULL,
    group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(z, weight_kind) AS (
    SELECT sqlroc_z(level), CAST(weight_kind AS VARCHAR)
    WHERE sqlroc_check_level(level)
),
sqlroc_rows AS (
    SELECT r.*
    FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive, key := cluster) AS r
    CROSS JOIN sqlroc_given AS given
    WHERE sqlroc_check_weight_kind(given.weight_kind, r.weight)
),
sqlroc_points AS (FROM sqlroc_sweep('sqlroc_rows')),
sqlroc_losses AS (FROM sqlroc_with_losses('sqlroc_points')),
sqlroc_row_losses AS (
    SELECT r.grp, r.key, r.pos, r.neg, p.pos_loss, p.neg_loss
    FROM sqlroc_rows AS r
    JOIN sqlroc_losses AS p ON r.score = p.score AND r.grp IS NOT DISTINCT FROM p.grp
),
sqlroc_independent AS (FROM sqlroc_independent_se('sqlroc_losses')),
sqlroc_clustered AS (FROM sqlroc_clustered_se('sqlroc_row_losses')),
sqlroc_estimates AS (
    SELECT w.*, sqlroc_area(twice_wins, n_pos, n_neg) AS auc, e.se, given.z * e.se AS margin
    FROM sqlroc_wins('sqlroc_losses') AS w
    LEFT JOIN query_table(CASE WHEN cluster IS NULL THEN 'sqlroc_independent' ELSE 'sqlroc_clustered' END) AS e
        ON w.grp IS NOT DISTINCT FROM e.grp
    CROSS JOIN sqlroc_given AS given
),
sqlroc_result AS (
    SELECT
        grp, 0 AS place, auc, se,
        sqlroc_clamp(auc - margin, 0, 1) AS ci_low, sqlroc_clamp(auc + margin, 0, 1) AS ci_high,
        n_pos, n_neg, n_missing
    FROM sqlroc_estimates
)
FROM sqlroc_output('sqlroc_result', group_by);
