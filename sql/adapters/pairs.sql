-- Two models on the same rows.

-- The input adapter for two scores: a row counts only where it has both.
CREATE OR REPLACE MACRO sqlroc_pair_input(
    source, label, score_a, score_b, group_by, weight, lower_is_positive_a, key := NULL
) AS TABLE
SELECT
    r.* EXCLUDE (extra) REPLACE (
        CASE WHEN extra IS NOT NULL THEN r.score END AS score,
        CASE WHEN extra IS NOT NULL THEN is_pos END AS is_pos,
        CASE WHEN extra IS NOT NULL THEN pos ELSE 0 END AS pos,
        CASE WHEN extra IS NOT NULL THEN neg ELSE 0 END AS neg,
        CASE WHEN extra IS NOT NULL THEN missing ELSE r.weight END AS missing
    ),
    CASE WHEN r.score IS NOT NULL THEN sqlroc_turn(sqlroc_score(extra), given.lower_is_positive_b) END AS other_score,
    sqlroc_is_float(extra) AS other_is_float
FROM sqlroc_input(
    source, label, score_a, group_by, weight, lower_is_positive_a, key := key, extra := score_b, score_name := 'score_a'
) AS r
CROSS JOIN sqlroc_given AS given
WHERE sqlroc_check_score('score_b', extra) AND sqlroc_check_weight_kind(given.weight_kind, r.weight);

-- The same rows, with the second model's score as `score`.
CREATE OR REPLACE MACRO sqlroc_other_model(pair_rows) AS TABLE
SELECT * REPLACE (other_score AS score, other_is_float AS is_float) FROM query_table(pair_rows);
