-- Distributions and tests. DuckDB has no error function, so the normal tail is built here.

CREATE OR REPLACE MACRO sqlroc_normal_density(z) AS exp(-z * z / 2) / sqrt(2 * pi());

-- The two-sided p-value of a z of 0 or more. Near the middle it takes a power series, and in the
-- tail Laplace's continued fraction, which subtracts nothing and so keeps all its digits.
CREATE OR REPLACE MACRO sqlroc_normal_tails(z) AS
CASE
    WHEN z < 2 THEN 1 - 2 * sqlroc_normal_density(z) * z * list_reduce(
        range(61, 1, -2)::DOUBLE[], lambda sqlroc_rest, sqlroc_odd: 1 + sqlroc_rest * z * z / sqlroc_odd, 1::DOUBLE)
    ELSE 2 * sqlroc_normal_density(z) / list_reduce(
        range(120, 0, -1)::DOUBLE[], lambda sqlroc_rest, sqlroc_k: z + sqlroc_k / sqlroc_rest, z::DOUBLE)
END;

-- The z that leaves 1 - level in the two tails, by Newton's method on the tails' logarithm.
-- Each iterate is wrapped in a list so that its tails are computed once.
CREATE OR REPLACE MACRO sqlroc_critical_z(level) AS
list_reduce(
    range(7)::DOUBLE[],
    lambda sqlroc_z, sqlroc_round: list_transform(
        [sqlroc_normal_tails(sqlroc_z)],
        lambda sqlroc_p: sqlroc_z + ln(sqlroc_p / (1 - level)) * sqlroc_p / (2 * sqlroc_normal_density(sqlroc_z))
    )[1],
    sqrt(-2 * ln(1 - level))
);

-- The level is checked here too, because this constant is computed before any row is. The list lets it be a subquery.
CREATE OR REPLACE MACRO sqlroc_z(level) AS
CASE WHEN sqlroc_check_level(level) THEN
    list_transform([sqlroc_double(level)], lambda sqlroc_level: sqlroc_critical_z(sqlroc_level))[1]
END;

CREATE OR REPLACE MACRO sqlroc_log_beta(a, b) AS lgamma(a) + lgamma(b) - lgamma(a + b);

-- The beta distribution's continued fraction, for an x below the mode; y is 1 - x. For a whole b it ends after b terms.
-- The terms are listed first: on lists of different lengths, DuckDB 1.4's list_reduce mixes up the rows' other values.
CREATE OR REPLACE MACRO sqlroc_beta_fraction(x, y, a, b) AS
exp(a * ln(x) + b * ln(y) - sqlroc_log_beta(a, b)) / a / list_reduce(
    flatten(list_transform(
        range(CAST(least(50 + 8 * cbrt(least(a, b)), CASE WHEN b % 1 = 0 THEN b - 1 END) AS BIGINT), -1, -1)::DOUBLE[],
        lambda sqlroc_m: [
            (sqlroc_m + 1) * (b - sqlroc_m - 1) * x / (a + 2 * sqlroc_m + 1) / (a + 2 * sqlroc_m + 2),
            -(a + sqlroc_m) * (a + b + sqlroc_m) * x / (a + 2 * sqlroc_m) / (a + 2 * sqlroc_m + 1)
        ])),
    lambda sqlroc_rest, sqlroc_term: 1 + sqlroc_term / sqlroc_rest, 1::DOUBLE
);

-- The chance that a beta(a, b) variable is at most x. Above the mode it is found from the other end.
CREATE OR REPLACE MACRO sqlroc_beta_cdf(x, y, a, b) AS
list_transform(
    [CASE WHEN x * (b + 1) < y * (a + 1) THEN [x, y, a, b, 0] ELSE [y, x, b, a, 1] END::DOUBLE[]],
    lambda sqlroc_v: abs(sqlroc_v[5] - CASE
        WHEN sqlroc_v[1] = 0 THEN 0 ELSE sqlroc_beta_fraction(sqlroc_v[1], sqlroc_v[2], sqlroc_v[3], sqlroc_v[4])
    END)
)[1];

-- The chance of at most `misses` in n tries that each succeed at `rate`.
CREATE OR REPLACE MACRO sqlroc_binomial_cdf(misses, n, rate) AS
CASE WHEN misses >= n THEN 1 ELSE sqlroc_beta_cdf(rate, 1 - rate, n - misses, misses + 1) END;

CREATE OR REPLACE MACRO sqlroc_t_tails(t, df) AS
sqlroc_beta_cdf(df / (df + t * t), t * t / (df + t * t), df / 2, 0.5e0);

-- The two-sided p-value of Student's t. From 100,000 degrees of freedom on, lgamma loses more digits than Hill's
-- normal form does.
CREATE OR REPLACE MACRO sqlroc_student_tails(t, df) AS
CASE
    WHEN df < 1e5 THEN sqlroc_t_tails(t, df)
    WHEN t * t < 1e-4 * df
        THEN sqlroc_normal_tails(t * sqrt((1 - 0.5 / df) * (1 - t * t / df * (0.5 - t * t / df / 3))))
    ELSE sqlroc_normal_tails(sqrt((df - 0.5) * ln(1 + t * t / df)))
END;

-- So many degrees of freedom that t is normal.
CREATE OR REPLACE MACRO sqlroc_normal_df() AS 1e30;

-- One round of Newton's method on logarithms, from a t that leaves `tails` towards the one that leaves 1 - level.
CREATE OR REPLACE MACRO sqlroc_nearer_t(t, tails, level, df) AS
t * power(
    tails / (1 - level),
    tails * sqrt(df) / (2 * t) * exp((df + 1) / 2 * ln(1 + t * t / df) + sqlroc_log_beta(df / 2, 0.5e0))
);

CREATE OR REPLACE MACRO sqlroc_refined_t(rough_t, level, df) AS
list_reduce(
    range(4)::DOUBLE[],
    lambda sqlroc_t, sqlroc_round: list_transform(
        [sqlroc_t_tails(sqlroc_t, df)], lambda sqlroc_p: sqlroc_nearer_t(sqlroc_t, sqlroc_p, level, df)
    )[1],
    rough_t
);

-- The t that leaves as much in the two tails as z does, starting from Wallace's approximation.
CREATE OR REPLACE MACRO sqlroc_critical_t(z, level, df) AS
CASE
    WHEN df >= 1e5 THEN z + (z * z + 1) * z / (4 * df) + ((5 * z * z + 16) * z * z + 3) * z / (96 * df * df)
    WHEN df IS NOT NULL
        THEN sqlroc_refined_t(sqrt(df * (exp(power(z * (8 * df + 3) / (8 * df + 1), 2) / df) - 1)), level, df)
END;

-- Welch's degrees of freedom for the sum of two variances, from samples of n_a and n_b.
CREATE OR REPLACE MACRO sqlroc_welch(variance_a, n_a, variance_b, n_b) AS
coalesce(
    sqlroc_ratio(
        power(variance_a + variance_b, 2),
        power(variance_a, 2) / greatest(n_a - 1, 1) + power(variance_b, 2) / greatest(n_b - 1, 1)),
    1
);

-- McNemar's test on the two counts of disagreement. It is the exact binomial test for whole counts
-- up to 10,000 together, and otherwise the normal approximation with a continuity correction.
CREATE OR REPLACE MACRO sqlroc_mcnemar(a, b) AS
CASE
    WHEN abs(a - b) <= 1 THEN 1
    WHEN a + b <= 10000 AND abs(a - round(a)) + abs(b - round(b)) < 1e-9
        THEN least(1, 2 * sqlroc_binomial_cdf(round(least(a, b)), round(a + b), 0.5e0))
    ELSE sqlroc_normal_tails((abs(a - b) - 1) / sqrt(a + b))
END;

-- The z of the score test of two rates, with Yates's correction.
CREATE OR REPLACE MACRO sqlroc_rates_differ(a, n_a, b, n_b) AS
CASE
    WHEN abs(a - b) <= (1 / n_a + 1 / n_b) / 2 THEN 0
    ELSE (abs(a - b) - (1 / n_a + 1 / n_b) / 2)
        / sqrt((a * n_a + b * n_b) * ((1 - a) * n_a + (1 - b) * n_b) / (n_a * n_b * (n_a + n_b)))
END;
