-- Not every engine can loop, so here the tails are integrals, which the trapezoid rule gives to about 14 digits.
-- Each dialect has two tools for that. sqlroc_let(variable, value, body) names a value, so that it is written once.
-- sqlroc_series(first, last, term) adds up a term of the whole number sqlroc_k.

-- PostgreSQL takes a result that rounds to 0 for an error.
CREATE OR REPLACE MACRO sqlroc_exp(x) AS exp(greatest(x, -700));

-- Craig's integral over an angle whose cotangent is exp(k / 8).
CREATE OR REPLACE MACRO sqlroc_normal_tails(z) AS
sqlroc_let(sqlroc_z, z, CASE
    WHEN sqlroc_z = 0 THEN 1
    WHEN sqlroc_z > 37 THEN 0
    WHEN sqlroc_z > 0 THEN sqlroc_series(-320, 320, sqlroc_exp(
        sqlroc_k * 0.125 - ln(1 + exp(sqlroc_k * 0.25)) - sqlroc_z * sqlroc_z * (1 + exp(sqlroc_k * 0.25)) * 0.5
    )) / (4 * 3.141592653589793)
END);

-- Stirling's series at x + 8, brought back down.
CREATE OR REPLACE MACRO lgamma(x) AS
sqlroc_let(
    sqlroc_s, x + 8,
    (sqlroc_s - 0.5) * ln(sqlroc_s) - sqlroc_s + 0.9189385332046728
    + power(sqlroc_s, -1) / 12 - power(sqlroc_s, -3) / 360 + power(sqlroc_s, -5) / 1260 - power(sqlroc_s, -7) / 1680
    + power(sqlroc_s, -9) / 1188 - sqlroc_series(1, 8, ln(sqlroc_s - sqlroc_k))
);

-- The beta density from x down to 0, at the points x * exp(-exp(k / 8) / a).
CREATE OR REPLACE MACRO sqlroc_beta_below(x, a, b, log_beta) AS
CASE WHEN x = 0 THEN 0 WHEN x > 0 THEN sqlroc_series(-288, 144, sqlroc_exp(
    a * ln(x) - log_beta + sqlroc_k * 0.125 - exp(sqlroc_k * 0.125)
    + (b - 1) * ln(1 - x * exp(-least(exp(sqlroc_k * 0.125) / a, 100)))
)) / (8 * a) END;

CREATE OR REPLACE MACRO sqlroc_beta_cdf(x, y, a, b) AS
sqlroc_let(sqlroc_a, CAST(a AS DOUBLE), sqlroc_let(sqlroc_b, CAST(b AS DOUBLE), sqlroc_let(
    sqlroc_log, sqlroc_log_beta(sqlroc_a, sqlroc_b),
    CASE
        WHEN x * (sqlroc_b + 1) < y * (sqlroc_a + 1) THEN sqlroc_beta_below(x, sqlroc_a, sqlroc_b, sqlroc_log)
        ELSE 1 - sqlroc_beta_below(y, sqlroc_b, sqlroc_a, sqlroc_log)
    END
)));

CREATE OR REPLACE MACRO sqlroc_t_round(t, level, df) AS
sqlroc_let(sqlroc_t, t, sqlroc_let(
    sqlroc_p, sqlroc_t_tails(sqlroc_t, df), sqlroc_nearer_t(sqlroc_t, sqlroc_p, level, df)
));

CREATE OR REPLACE MACRO sqlroc_refined_t(rough_t, level, df) AS
sqlroc_let(sqlroc_df, df, sqlroc_t_round(
    sqlroc_t_round(sqlroc_t_round(sqlroc_t_round(rough_t, level, sqlroc_df), level, sqlroc_df), level, sqlroc_df),
    level, sqlroc_df
));

CREATE OR REPLACE MACRO sqlroc_scaled_mcnemar(a, b, scale) AS
sqlroc_let(sqlroc_for_a, a * scale, sqlroc_let(sqlroc_for_b, b * scale, sqlroc_mcnemar(sqlroc_for_a, sqlroc_for_b)));
