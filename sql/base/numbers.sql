-- Small tools of arithmetic.

CREATE OR REPLACE MACRO sqlroc_infinity() AS CAST('Infinity' AS DOUBLE);

-- The product as a DOUBLE, because that of two counts overflows BIGINT.
CREATE OR REPLACE MACRO sqlroc_times(a, b) AS CAST(a AS DOUBLE) * CAST(b AS DOUBLE);

-- x, kept between low and high. Unlike least() and greatest(), this keeps a NULL.
CREATE OR REPLACE MACRO sqlroc_clamp(x, low, high) AS
CASE WHEN x < low THEN low WHEN x > high THEN high ELSE x END;

-- Inside sqlroc a higher score always means positive. Negation is exact and undoes itself, so this
-- turns scores on their way in and thresholds on their way out.
CREATE OR REPLACE MACRO sqlroc_turn(x, lower_is_positive) AS
CASE WHEN lower_is_positive THEN 0 - x ELSE x END;

-- How far apart two sums of about this magnitude may be and still count as equal. One rounding is off by 1e-16 of the
-- magnitude, so 1e-12 leaves room for thousands. The slack stays under 1 while a DOUBLE holds whole numbers exactly,
-- which is up to 2^53, so that different whole numbers never tie.
CREATE OR REPLACE MACRO sqlroc_slack(magnitude) AS
CASE
    WHEN sqlroc_is_integer(magnitude) THEN 0
    WHEN magnitude < 9007199254740992 THEN least(1e-12 * magnitude, 0.5)
    ELSE 1e-12 * magnitude
END;

-- Whether an amount is within a capacity, but for rounding. A NULL capacity is no limit.
CREATE OR REPLACE MACRO sqlroc_fits(amount, capacity) AS
coalesce(amount - sqlroc_slack(amount) <= sqlroc_double(capacity), true);

-- The tighter of a number of rows and a share of them. 0.29 * 100 comes out just under 29, so the share gets the same
-- room for rounding as in sqlroc_slack.
CREATE OR REPLACE MACRO sqlroc_capacity(max_flagged, max_flag_rate, n_scored) AS
least(sqlroc_double(max_flagged), sqlroc_double(max_flag_rate) * n_scored * (1 + 1e-12));

-- Whether a rate is at least the minimum, with the same room for rounding. A NULL rate meets only a minimum of 0.
CREATE OR REPLACE MACRO sqlroc_reaches(rate, minimum) AS minimum = 0 OR coalesce(rate, 0) >= minimum * (1 - 1e-12);

-- The value that goes with a row's class, or 0 where it has none.
CREATE OR REPLACE MACRO sqlroc_by_class(is_pos, if_positive, if_negative) AS
CASE
    WHEN is_pos THEN sqlroc_double(if_positive)
    WHEN NOT is_pos THEN sqlroc_double(if_negative)
    ELSE 0
END;

-- Which of `bins` equal parts of the total begins after `before`, from 1. The factor lifts a quotient that rounding
-- left just under a whole number.
CREATE OR REPLACE MACRO sqlroc_quantile_bin(before, total, bins) AS
CAST(sqlroc_clamp(floor(sqlroc_times(before, bins) / total * (1 + 1e-13)) + 1, 1, bins) AS BIGINT);

-- a - b, where b cannot truly exceed a. A difference within 1e-14 of a, or some dozens of roundings, is noise, and so
-- 0.
CREATE OR REPLACE MACRO sqlroc_beyond_noise(a, b) AS CASE WHEN a - b < 1e-14 * a THEN 0 ELSE a - b END;

-- Bessel's correction of a variance from n observations. It is NULL for one, which weights may add up to a hair above
-- 1.
CREATE OR REPLACE MACRO sqlroc_unbiased(scatter, n) AS CASE WHEN n > 1 + 1e-9 THEN scatter * n / (n - 1) END;

-- For how many items of a constant list a condition on sqlroc_item holds. `to_sql` writes out a term for each.
CREATE OR REPLACE MACRO sqlroc_how_many(items, condition) AS len(list_filter(items, lambda sqlroc_item: condition));
