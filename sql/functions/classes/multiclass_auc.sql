-- AUC over many classes, from a score for each.

-- For each class and each rival: how well the class's own score tells it from the rival.
-- `class_rows` has grp, weight, label_number and the list of scores.
CREATE OR REPLACE MACRO sqlroc_pairwise_areas(class_rows) AS TABLE
WITH scored AS (
    SELECT
        grp, weight, label_number,
        unnest(scores) AS score, generate_subscripts(scores, 1) AS class_number
    FROM query_table(class_rows)
    WHERE label_number IS NOT NULL
),
outranked AS (
    SELECT
        *,
        CASE WHEN label_number = class_number THEN weight ELSE 0 END AS own,
        sqlroc_count(sum(own) OVER down) AS at_or_above,
        sqlroc_count(sum(own) OVER (down RANGE CURRENT ROW)) AS tied
    FROM scored
    WINDOW down AS (PARTITION BY grp, class_number ORDER BY score DESC)
),
pair_sums AS (
    SELECT
        grp, class_number, label_number AS rival_number, fsum(weight) AS n_rival,
        fsum(weight * (2e0 * at_or_above - tied)) AS twice_wins,
        sum(fsum(own)) OVER (PARTITION BY grp, class_number) AS n_own
    FROM outranked
    GROUP BY grp, class_number, label_number
)
SELECT * FROM pair_sums WHERE class_number <> rival_number AND n_own > 0;

-- The AUC of each class against the rest, averaged plainly (macro) and by class size (weighted), and Hand and
-- Till's mean over pairs of classes. Only classes that occur count. scores[i] is the score of classes[i].
CREATE OR REPLACE MACRO multiclass_auc(
    source, label, scores, classes, group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(classes, texts, lower_is_positive) AS (
    SELECT classes, list_transform(classes, lambda sqlroc_class: sqlroc_label_text(sqlroc_class)), lower_is_positive
    WHERE sqlroc_check_flag('lower_is_positive', lower_is_positive)
),
sqlroc_checked_rows AS (
    SELECT grp, r.weight, actual, predicted, list_position(given.texts, sqlroc_label_text(actual)) AS class_number
    FROM sqlroc_class_input(source, label, scores, group_by, weight) AS r CROSS JOIN sqlroc_given AS given
    WHERE CASE
        WHEN NOT sqlroc_expect(
            len(given.texts) = len(predicted) AND len(given.texts) BETWEEN 2 AND 1000
            AND len(given.texts) = list_unique(given.texts),
            'classes', given.classes,
            'from 2 to 1000 different labels, one for each of the ' || coalesce(len(predicted), 0) || ' scores.')
            THEN false
        WHEN NOT sqlroc_expect(actual IS NULL OR class_number IS NOT NULL, 'label', actual, 'one of classes.')
            THEN false
        ELSE list_bool_and(list_transform(predicted, lambda sqlroc_each: sqlroc_check_score('a score', sqlroc_each)))
    END
),
sqlroc_rows AS MATERIALIZED (
    SELECT
        grp, r.weight,
        CASE WHEN list_count(predicted) = len(predicted) THEN class_number END AS label_number,
        list_transform(predicted, lambda sqlroc_each: sqlroc_turn(sqlroc_score(sqlroc_each), given.lower_is_positive))
            AS scores
    FROM sqlroc_checked_rows AS r CROSS JOIN sqlroc_given AS given
),
sqlroc_by_class AS (
    SELECT
        grp, min(n_own) AS n_own,
        sqlroc_area(sum(twice_wins), min(n_own), sum(n_rival)) AS against_rest,
        avg(sqlroc_area(twice_wins, n_own, n_rival)) AS against_each
    FROM sqlroc_pairwise_areas('sqlroc_rows')
    GROUP BY grp, class_number
),
sqlroc_means AS (
    SELECT
        grp, avg(against_rest) AS "macro", sqlroc_weighted_mean(against_rest, n_own) AS weighted,
        avg(against_each) AS hand_till
    FROM sqlroc_by_class
    GROUP BY grp
),
sqlroc_sizes AS (
    SELECT
        grp, sqlroc_total(CASE WHEN label_number IS NULL THEN 0 ELSE r.weight END) AS n,
        sqlroc_total(CASE WHEN label_number IS NULL THEN r.weight ELSE 0 END) AS n_missing
    FROM sqlroc_rows AS r
    GROUP BY grp
),
sqlroc_result AS (
    SELECT s.grp, 0 AS place, m.* EXCLUDE (grp), n, n_missing
    FROM sqlroc_sizes AS s
    LEFT JOIN sqlroc_means AS m ON s.grp IS NOT DISTINCT FROM m.grp
)
FROM sqlroc_output('sqlroc_result', group_by);
