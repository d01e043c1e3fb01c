-- Thresholds that the caller gives. Their default is the text 'default' and not 0.5, because only
-- a threshold that was left out requires scores in [0, 1].

CREATE OR REPLACE MACRO sqlroc_is_default(threshold) AS
CAST(threshold AS VARCHAR) IS NOT DISTINCT FROM 'default';

-- The caller's threshold as a DOUBLE.
CREATE OR REPLACE MACRO sqlroc_threshold(threshold) AS
CASE WHEN sqlroc_is_default(threshold) THEN 0.5 ELSE sqlroc_double(threshold) END;

-- The threshold as it is compared with scores. A FLOAT 0.7 is below the DOUBLE 0.7, so beside FLOAT
-- scores the threshold is rounded in the same way.
CREATE OR REPLACE MACRO sqlroc_cut(threshold, is_float, lower_is_positive) AS
sqlroc_turn(
    coalesce(CASE WHEN is_float THEN sqlroc_as_float(threshold) END, CAST(threshold AS DOUBLE)),
    lower_is_positive
);

-- A chosen score as the threshold that the caller gets. A FLOAT comes back from a text file as its shortest decimal,
-- which may be a hair below it. The lesser of the two flags the same rows either way.
CREATE OR REPLACE MACRO sqlroc_cutoff(chosen, is_float, lower_is_positive) AS
sqlroc_turn(
    CASE
        WHEN is_float THEN least(chosen, CAST(CAST(sqlroc_as_float(chosen) AS VARCHAR) AS DOUBLE))
        ELSE chosen
    END,
    lower_is_positive
);

CREATE OR REPLACE MACRO sqlroc_check_threshold(argument, threshold) AS
sqlroc_expect(
    NOT isnan(sqlroc_threshold(threshold)), argument, threshold,
    'a number. Leave it out for 0.5 on probabilities.'
);

-- The default threshold is for probabilities only.
CREATE OR REPLACE MACRO sqlroc_check_scale(argument, is_default, score, lower_is_positive) AS
CASE
    WHEN is_default AND NOT sqlroc_is_probability(score, lower_is_positive) THEN sqlroc_fail(
        'the score ' || sqlroc_show(sqlroc_turn(score, lower_is_positive))
        || ' is outside [0, 1], so the default threshold of 0.5 means nothing here. Give '
        || argument || ', or let youden_cutoff choose one.')
    ELSE true
END;

-- A list of numbers as DOUBLEs. They pass through text, for the reason given at sqlroc_double.
CREATE OR REPLACE MACRO sqlroc_doubles(numbers) AS TRY_CAST(TRY_CAST(numbers AS VARCHAR[]) AS DOUBLE[]);

-- Listed edges replace `bins`, which must then be at its default of 10. They lie between low and high, which `allowed`
-- says in words. The limits keep the result, and the list quoted in the error, short enough to read.
CREATE OR REPLACE MACRO sqlroc_check_edges(edges, bins, low, high, allowed) AS
CASE
    WHEN edges IS NULL THEN true
    WHEN sqlroc_expect(bins = 10, 'bins', bins, 'left out when edges are given.') THEN sqlroc_expect(
        len(sqlroc_doubles(edges)) BETWEEN 1 AND 10000
        AND list_count(sqlroc_doubles(edges)) = len(sqlroc_doubles(edges))
        AND list_min(sqlroc_doubles(edges)) >= low AND list_max(sqlroc_doubles(edges)) <= high,
        'edges', left(CAST(edges AS VARCHAR), 200), 'a list of 1 to 10000 numbers ' || allowed || '.')
END;

CREATE OR REPLACE MACRO sqlroc_check_not_both(thresholds, max_points) AS
sqlroc_expect(
    thresholds IS NULL OR max_points IS NULL, 'max_points', max_points, 'left out when thresholds are listed.');
