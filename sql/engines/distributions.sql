-- What base/distributions.sql needs, and not every engine has.

-- Stirling's series, which has 13 digits at x + 8, brought back down to x. 0.9189... is ln(2 * pi) / 2.
CREATE OR REPLACE MACRO lgamma(x) AS
list_transform([x + 8], lambda sqlroc_s:
    (sqlroc_s - 0.5) * ln(sqlroc_s) - sqlroc_s + 0.9189385332046728
    + power(sqlroc_s, -1) / 12 - power(sqlroc_s, -3) / 360 + power(sqlroc_s, -5) / 1260 - power(sqlroc_s, -7) / 1680
    + power(sqlroc_s, -9) / 1188 - sqlroc_series(1, 8, ln(sqlroc_s - sqlroc_k))
)[1];

CREATE OR REPLACE MACRO sqlroc_one_round(guess, improved) AS list_transform([guess], lambda sqlroc_guess: improved)[1];

-- Without a loop, the rounds are written out.
CREATE OR REPLACE MACRO sqlroc_four_rounds(guess, improved) AS
sqlroc_one_round(sqlroc_one_round(sqlroc_one_round(sqlroc_one_round(guess, improved), improved), improved), improved);

-- The same choice of an end, without naming a list, which BigQuery cannot do.
CREATE OR REPLACE MACRO sqlroc_beta_cdf(x, y, a, b) AS
list_transform([CAST(a AS DOUBLE)], lambda sqlroc_a: list_transform([CAST(b AS DOUBLE)], lambda sqlroc_b: CASE
    WHEN x * (sqlroc_b + 1) < y * (sqlroc_a + 1) THEN sqlroc_beta_below(x, y, sqlroc_a, sqlroc_b)
    ELSE 1 - sqlroc_beta_below(y, x, sqlroc_b, sqlroc_a)
END)[1])[1];
