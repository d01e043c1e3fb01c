-- Distributions and tests. SQL has no functions for their tails, so each tail is the integral of its density.
-- list_transform([x], lambda name: ...)[1] gives x a name, so that it is computed once. On other engines,
-- to_sql writes that with the engine's sqlroc_let(variable, value, body).

-- Replaceable: takes two whole numbers and a term that uses sqlroc_k, and gives the sum of the term for each
-- sqlroc_k from first to last.
CREATE OR REPLACE MACRO sqlroc_series(first, last, term) AS
list_sum(list_transform(generate_series(first, last), lambda sqlroc_k: term));

-- Replaceable: takes a first guess and a formula that improves the guess sqlroc_guess, and gives the guess after
-- four rounds.
CREATE OR REPLACE MACRO sqlroc_four_rounds(guess, improved) AS
list_reduce(range(4)::DOUBLE[], lambda sqlroc_guess, sqlroc_round: improved, guess);

-- Replaceable: takes a number, and gives its exponential, or 0 where that is too small to hold.
CREATE OR REPLACE MACRO sqlroc_exp(x) AS exp(x);

-- Where an integral takes its k-th height. The points crowd towards 0 and spread out towards infinity (a double
-- exponential rule), so that 8 of them to each unit of the exponent give about 15 digits.
CREATE OR REPLACE MACRO sqlroc_node(k) AS exp(CAST(k AS DOUBLE) / 8 - exp(CAST(k AS DOUBLE) / -8));

-- The width that the k-th height stands for, which is the slope of sqlroc_node.
CREATE OR REPLACE MACRO sqlroc_node_width(k) AS sqlroc_node(k) * (1 + exp(CAST(k AS DOUBLE) / -8)) / 8;

-- The area from 0 to `reach` under a smooth curve, given the logarithm of its height at sqlroc_node(sqlroc_k).
-- The nodes before -29 are within 1e-18 of 0, and add nothing.
CREATE OR REPLACE MACRO sqlroc_integral(reach, log_height) AS
sqlroc_series(-29, CAST(8 * ln(reach) AS INTEGER), sqlroc_node_width(sqlroc_k) * sqlroc_exp(log_height));

CREATE OR REPLACE MACRO sqlroc_normal_density(z) AS sqlroc_exp(-z * z / 2) / sqrt(2 * pi());

-- The logarithm of the normal density at z + beyond, relative to that at z.
CREATE OR REPLACE MACRO sqlroc_normal_fall(z, beyond) AS -beyond * (z + beyond / 2);

-- The two-sided p-value of a z of 0 or more. From 39 on it is too small for a DOUBLE. Distances beyond z are
-- measured in units of 1 / (1 + z); after 45 of them the density has fallen by more than 17 digits, whatever z is.
CREATE OR REPLACE MACRO sqlroc_normal_tails(z) AS
list_transform([CAST(z AS DOUBLE)], lambda sqlroc_z: CASE
    WHEN sqlroc_z <= 0 THEN 1
    WHEN sqlroc_z >= 39 THEN 0 / sqlroc_z  -- 0, but NaN stays NaN
    WHEN sqlroc_z > 0 THEN least(1, 2 * sqlroc_normal_density(sqlroc_z) / (1 + sqlroc_z)
        * sqlroc_integral(45, sqlroc_normal_fall(sqlroc_z, sqlroc_node(sqlroc_k) / (1 + sqlroc_z))))
END)[1];

-- The z that leaves 1 - level in the two tails, by Newton's method on the tails' logarithm.
-- Seven rounds reach all digits at any level. Only DuckDB runs this, since the level is a constant.
CREATE OR REPLACE MACRO sqlroc_critical_z(level) AS
list_reduce(
    range(7)::DOUBLE[],
    lambda sqlroc_z, sqlroc_round: list_transform(
        [sqlroc_normal_tails(sqlroc_z)],
        lambda sqlroc_p: sqlroc_z + ln(sqlroc_p / (1 - level)) * sqlroc_p / (2 * sqlroc_normal_density(sqlroc_z))
    )[1],
    sqrt(-2 * ln(1 - level))
);

-- The critical z of a caller's level. The level is checked here too, because this constant is computed before any row
-- is. Naming the level lets it be a subquery.
CREATE OR REPLACE MACRO sqlroc_z(level) AS
CASE WHEN sqlroc_check_level(level) THEN
    list_transform([sqlroc_double(level)], lambda sqlroc_level: sqlroc_critical_z(sqlroc_level))[1]
END;

-- The logarithm of the beta function. lgamma has a stand-in for the engines that lack it.
CREATE OR REPLACE MACRO sqlroc_log_beta(a, b) AS lgamma(a) + lgamma(b) - lgamma(a + b);

-- The chance that a beta(a, b) variable is at most an x that is left of the middle; y is 1 - x.
-- The density is taken at x * exp(-u / a) for each node u. It falls like exp(-u), by 17 digits within 45, or near the
-- middle like a normal one, whose standard deviation is at most the root of the lesser of a and b; 10 of those suffice.
CREATE OR REPLACE MACRO sqlroc_beta_below(x, y, a, b) AS
CASE WHEN x = 0 THEN 0 WHEN x > 0 THEN
    sqlroc_exp(a * ln(x) + b * ln(y) - sqlroc_log_beta(a, b)) / (a * y) * sqlroc_integral(
        45 + 10 * sqrt(least(a, b)),
        (b - 1) * ln((1 - x * exp(-sqlroc_node(sqlroc_k) / a)) / y) - sqlroc_node(sqlroc_k))
END;

-- Right of the middle, the chance is found from the other end, where x and y change places, and so do a and b.
-- Choosing the four first, with the chance at that end, lets DuckDB plan one integral and not two.
-- Replaceable: takes x, 1 - x (apart, so that it keeps its digits), a and b, and gives the chance that a beta(a, b)
-- variable is at most x.
CREATE OR REPLACE MACRO sqlroc_beta_cdf(x, y, a, b) AS
list_transform(
    [CASE WHEN x * (b + 1) < y * (a + 1) THEN [x, y, a, b, 0] ELSE [y, x, b, a, 1] END::DOUBLE[]],
    lambda sqlroc_end: abs(
        sqlroc_end[5] - sqlroc_beta_below(sqlroc_end[1], sqlroc_end[2], sqlroc_end[3], sqlroc_end[4]))
)[1];

-- The chance of at most `misses` in n tries that each succeed at `rate`.
CREATE OR REPLACE MACRO sqlroc_binomial_cdf(misses, n, rate) AS
CASE WHEN misses >= n THEN 1 ELSE sqlroc_beta_cdf(rate, 1 - rate, n - misses, misses + 1) END;

-- The two-sided p-value of Student's t, by the beta distribution.
CREATE OR REPLACE MACRO sqlroc_t_tails(t, df) AS
sqlroc_beta_cdf(df / (df + t * t), t * t / (df + t * t), df / 2, 0.5e0);

-- Hill's z, which has the tails of a t with many degrees of freedom. Where t * t / df is below 1e-4, ln(1 + that)
-- would lose digits, so three terms of its series stand for it.
CREATE OR REPLACE MACRO sqlroc_hill_z(t, df) AS
CASE
    WHEN t * t < 1e-4 * df THEN t * sqrt((1 - 0.5 / df) * (1 - t * t / df * (0.5 - t * t / df / 3)))
    ELSE sqrt((df - 0.5) * ln(1 + t * t / df))
END;

-- The two-sided p-value of Student's t. From 100,000 degrees of freedom on, lgamma loses more digits than Hill's z.
CREATE OR REPLACE MACRO sqlroc_student_tails(t, df) AS
CASE WHEN df < 1e5 THEN sqlroc_t_tails(t, df) ELSE sqlroc_normal_tails(sqlroc_hill_z(t, df)) END;

-- So many degrees of freedom that t is normal.
CREATE OR REPLACE MACRO sqlroc_normal_df() AS 1e30;

-- One round of Newton's method on logarithms, from a t that leaves `tails` towards the one that leaves 1 - level.
CREATE OR REPLACE MACRO sqlroc_nearer_t(t, tails, level, df) AS
t * power(
    tails / (1 - level),
    tails * sqrt(df) / (2 * t) * exp((df + 1) / 2 * ln(1 + t * t / df) + sqlroc_log_beta(df / 2, 0.5e0))
);

-- The t that leaves 1 - level in the two tails, from a rough one.
CREATE OR REPLACE MACRO sqlroc_refined_t(rough_t, level, df) AS
sqlroc_four_rounds(rough_t, list_transform(
    [sqlroc_t_tails(sqlroc_guess, df)], lambda sqlroc_tails: sqlroc_nearer_t(sqlroc_guess, sqlroc_tails, level, df)
)[1]);

-- The t that leaves as much in the two tails as z does. From 100,000 degrees of freedom on, Fisher's expansion in
-- 1 / df has all the digits. Below that, Wallace's approximation is refined.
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
-- Counts within 1e-9 of whole ones are whole, since scaling them leaves rounding errors.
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
