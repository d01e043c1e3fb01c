-- Predicted classes against actual ones.

-- Beside text, a class is compared as text: 1 matches '1', but 1.0 and true would match nothing.
CREATE OR REPLACE MACRO sqlroc_check_comparable(actual, predicted) AS
sqlroc_expect(
    sqlroc_is_text(actual) = sqlroc_is_text(predicted) OR sqlroc_is_integer(actual) OR sqlroc_is_integer(predicted),
    'predicted', predicted, 'of the same type as actual, ' || sqlroc_show(actual) || '. Cast one of them.'
);

CREATE OR REPLACE MACRO sqlroc_has_fraction(x) AS coalesce(sqlroc_double(x) <> floor(sqlroc_double(x)), false);

-- Fails unless the two columns can be classes of one kind. Groups are too small to tell, so all pairs count.
CREATE OR REPLACE MACRO sqlroc_check_classes(pairs) AS TABLE
WITH sides AS (
    SELECT actual AS class, true AS is_actual, sqlroc_is_text(actual) = sqlroc_is_text(predicted) AS same_kind
    FROM query_table(pairs) WHERE actual IS NOT NULL
    UNION ALL
    SELECT predicted, false, true FROM query_table(pairs) WHERE actual IS NOT NULL
),
spellings AS (
    SELECT
        min(sqlroc_show(class)) AS shown, bool_or(sqlroc_has_fraction(class)) AS has_fraction,
        min(sqlroc_bytes(class)) <> max(sqlroc_bytes(class)) OR min(sqlroc_show(class)) <> max(sqlroc_show(class)) AS varies,
        bool_or(is_actual) AS is_actual, bool_or(NOT is_actual) AS is_predicted, bool_and(same_kind) AS same_kind
    FROM sides
    GROUP BY sqlroc_bare_text(class)
),
evidence AS (
    SELECT
        min(CASE WHEN varies THEN shown END) AS misspelt,
        min(CASE WHEN is_actual THEN shown END) AS an_actual,
        min(CASE WHEN is_predicted THEN shown END) AS a_predicted,
        min(CASE WHEN has_fraction THEN shown END) AS a_fraction,
        bool_or(has_fraction AND is_actual AND is_predicted) AS fractions_match,
        bool_or(is_actual AND is_predicted) OR (count(*) < 4 AND bool_and(same_kind)) AS may_match
    FROM spellings
)
SELECT CASE
    WHEN misspelt IS NOT NULL THEN sqlroc_fail(
        'the class ' || misspelt || ' also occurs in other letter case or with outer spaces. '
        || 'Use lower(trim(...)) on both columns or, if they are different classes, rename one.')
    WHEN a_fraction IS NOT NULL AND NOT fractions_match THEN sqlroc_fail(
        a_fraction || ' looks like a score, passed where a class belongs. '
        || 'Turn scores into classes first, or use confusion_at or multiclass_auc.')
    WHEN NOT may_match THEN sqlroc_fail(
        'actual and predicted have no class in common: one has ' || an_actual || ', the other ' || a_predicted
        || '. Write both in one way, as text or as numbers.')
    ELSE true
END AS classes_match
FROM evidence;

-- Every pair of the classes that occur in a group, with its count. A group without any has one row of NULLs.
CREATE OR REPLACE MACRO sqlroc_class_cells(class_rows) AS TABLE
WITH complete AS (
    SELECT
        grp, weight,
        CASE WHEN predicted IS NOT NULL THEN actual END AS actual,
        CASE WHEN actual IS NOT NULL THEN predicted END AS predicted
    FROM query_table(class_rows)
),
pairs AS (
    SELECT grp, actual, predicted, sqlroc_total(weight) AS n
    FROM complete
    GROUP BY grp, actual, predicted, sqlroc_bytes(actual), sqlroc_bytes(predicted)
    HAVING CASE WHEN actual IS NULL THEN true ELSE sqlroc_check_comparable(actual, predicted) END
),
each_group AS (
    SELECT grp, sqlroc_total(CASE WHEN actual IS NULL THEN n ELSE 0 END) AS n_missing
    FROM pairs CROSS JOIN sqlroc_check_classes('pairs') AS checked
    WHERE classes_match
    GROUP BY grp
),
classes AS (SELECT grp, actual AS class FROM pairs UNION SELECT grp, predicted FROM pairs),
counted_classes AS (SELECT grp, class, count(*) OVER (PARTITION BY grp) AS n_classes FROM classes WHERE class IS NOT NULL),
numbered_classes AS (
    SELECT grp, class, row_number() OVER (PARTITION BY grp ORDER BY class ASC) AS class_number
    FROM counted_classes
    WHERE sqlroc_expect(
        n_classes <= 1000, 'the number of classes', n_classes,
        'at most 1000. Was a score passed where a predicted class belongs?')
)
SELECT
    g.grp, a.class AS actual, coalesce(a.class_number, 0) AS actual_number,
    p.class AS predicted, coalesce(p.class_number, 0) AS predicted_number, coalesce(pairs.n, 0) AS n, g.n_missing
FROM each_group AS g
LEFT JOIN numbered_classes AS a ON g.grp IS NOT DISTINCT FROM a.grp
LEFT JOIN numbered_classes AS p ON a.grp IS NOT DISTINCT FROM p.grp
LEFT JOIN pairs
    ON pairs.grp IS NOT DISTINCT FROM a.grp
    AND sqlroc_like(pairs.actual, a.class) = a.class AND sqlroc_like(pairs.predicted, p.class) = p.class;

-- The confusion matrix of any number of classes: a row for each pair, empty cells included.
CREATE OR REPLACE MACRO confusion_matrix(source, actual, predicted, group_by := [], weight := 1) AS TABLE
WITH sqlroc_rows AS (FROM sqlroc_class_input(source, actual, predicted, group_by, weight)),
sqlroc_result AS (
    SELECT
        grp, 1000 * actual_number + predicted_number AS place, c.actual, c.predicted, n,
        sqlroc_ratio(n, sum(n) OVER (PARTITION BY grp, actual_number)) AS share_of_actual, n_missing
    FROM sqlroc_class_cells('sqlroc_rows') AS c
)
FROM sqlroc_output('sqlroc_result', group_by);

-- Each class against the rest, from the cells in its row and its column.
CREATE OR REPLACE MACRO sqlroc_class_counts(cells) AS TABLE
WITH by_actual AS (
    SELECT
        grp, actual AS class, actual_number AS place, min(n_missing) AS n_missing,
        sqlroc_total(CASE WHEN actual_number = predicted_number THEN n ELSE 0 END) AS tp,
        sqlroc_total(CASE WHEN actual_number = predicted_number THEN 0 ELSE n END) AS fn
    FROM query_table(cells)
    GROUP BY grp, actual, actual_number
),
by_predicted AS (
    SELECT
        grp, predicted_number AS place,
        sqlroc_total(CASE WHEN actual_number = predicted_number THEN 0 ELSE n END) AS fp
    FROM query_table(cells)
    GROUP BY grp, predicted_number
)
SELECT a.*, fp, greatest(0, sum(tp + fn) OVER (PARTITION BY a.grp) - (tp + fn + fp)) AS tn
FROM by_actual AS a
JOIN by_predicted AS p ON a.place = p.place AND a.grp IS NOT DISTINCT FROM p.grp;

CREATE OR REPLACE MACRO sqlroc_weighted_mean(x, weight) AS
sqlroc_ratio(sum(x * weight), sum(CASE WHEN x IS NOT NULL THEN weight END));

-- Precision, recall and F1 of each class against the rest, then their macro, weighted and micro averages.
-- An average leaves out the classes where the rate is undefined, and shows the overall accuracy.
CREATE OR REPLACE MACRO class_report(source, actual, predicted, group_by := [], weight := 1) AS TABLE
WITH sqlroc_rows AS (FROM sqlroc_class_input(source, actual, predicted, group_by, weight)),
sqlroc_cells AS (FROM sqlroc_class_cells('sqlroc_rows')),
sqlroc_classes AS (
    SELECT
        *, tp + fn AS support, sqlroc_precision(tp, fp) AS precision, sqlroc_recall(tp, fn) AS recall,
        sqlroc_f_beta(tp, fp, fn, 1) AS f1
    FROM sqlroc_class_counts('sqlroc_cells')
),
sqlroc_averages AS (
    SELECT
        grp, sqlroc_total(support) AS support, sqlroc_share(sum(tp), sum(fn)) AS accuracy, min(n_missing) AS n_missing,
        unnest([
            {'place': 1001, 'average': 'macro', 'precision': avg(precision), 'recall': avg(recall), 'f1': avg(f1)},
            {
                'place': 1002, 'average': 'weighted', 'precision': sqlroc_weighted_mean(precision, support),
                'recall': sqlroc_weighted_mean(recall, support), 'f1': sqlroc_weighted_mean(f1, support)
            },
            {
                'place': 1003, 'average': 'micro', 'precision': sqlroc_precision(sum(tp), sum(fp)),
                'recall': sqlroc_recall(sum(tp), sum(fn)), 'f1': sqlroc_f_beta(sum(tp), sum(fp), sum(fn), 1)
            }
        ], recursive := true)
    FROM sqlroc_classes
    GROUP BY grp
),
sqlroc_result AS (
    SELECT
        grp, place, class, NULL::VARCHAR AS average, support, precision, recall, f1,
        sqlroc_accuracy(tp, fp, fn, tn) AS accuracy, n_missing
    FROM sqlroc_classes
    WHERE class IS NOT NULL
    UNION ALL BY NAME
    FROM sqlroc_averages
)
FROM sqlroc_output('sqlroc_result', group_by);
