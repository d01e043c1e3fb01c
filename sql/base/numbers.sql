-- Small tools of arithmetic.

CREATE OR REPLACE MACRO sqlroc_infinity() AS CAST('Infinity' AS DOUBLE);

-- In DOUBLE, because a product of two counts overflows BIGINT.
CREATE OR REPLACE MACRO sqlroc_times(a, b) AS CAST(a AS DOUBLE) * CAST(b AS DOUBLE);

-- Unlike least() and greatest(), this keeps a NULL.
CREATE OR REPLACE MACRO sqlroc_clamp(x, low, high) AS
CASE WHEN x < low THEN low WHEN x > high THEN high ELSE x END;

-- Inside sqlroc a higher score always means positive. Negation is exact and undoes itself, so this
-- turns scores on their way in and thresholds on their way out.
CREATE OR REPLACE MACRO sqlroc_turn(x, lower_is_positive) AS
CASE WHEN lower_is_positive THEN 0 - x ELSE x END;

-- How far apart two sums of about this size may be and still count as equal. It stays under 1
-- while a DOUBLE holds whole numbers exactly, so that different whole numbers never tie.
CREATE OR REPLACE MACRO sqlroc_slack(size) AS
CASE
    WHEN sqlroc_is_integer(size) THEN 0
    WHEN size < 9007199254740992 THEN least(1e-12 * size, 0.5)
    ELSE 1e-12 * size
END;

-- A NULL capacity is no limit.
CREATE OR REPLACE MACRO sqlroc_fits(amount, capacity) AS
coalesce(amount - sqlroc_slack(amount) <= sqlroc_double(capacity), true);

-- The tighter of a number of rows and a share of them.
CREATE OR REPLACE MACRO sqlroc_capacity(max_flagged, max_flag_rate, n_scored) AS
least(sqlroc_double(max_flagged), sqlroc_double(max_flag_rate) * n_scored * (1 + 1e-12));

-- A NULL rate meets only a minimum of 0.
CREATE OR REPLACE MACRO sqlroc_reaches(rate, minimum) AS coalesce(rate, 0) >= minimum * (1 - 1e-12);

CREATE OR REPLACE MACRO sqlroc_by_class(is_pos, if_positive, if_negative) AS
CASE
    WHEN is_pos THEN sqlroc_double(if_positive)
    WHEN NOT is_pos THEN sqlroc_double(if_negative)
    ELSE 0
END;

-- Which of `bins` equal parts of the total begins after `before`, from 1.
CREATE OR REPLACE MACRO sqlroc_quantile_bin(before, total, bins) AS
CAST(sqlroc_clamp(floor(sqlroc_times(before, bins) / total * (1 + 1e-13)) + 1, 1, bins) AS BIGINT);

CREATE OR REPLACE MACRO sqlroc_beyond_noise(a, b) AS CASE WHEN a - b < 1e-14 * a THEN 0 ELSE a - b END;

CREATE OR REPLACE MACRO sqlroc_unbiased(scatter, n) AS CASE WHEN n > 1 + 1e-9 THEN scatter * n / (n - 1) END;
