-- Predicted classes against actual ones.

-- Beside text, a class is compared as text: 1 matches '1', but 1.0 and true would match nothing.
-- Replaceable: takes an actual and a predicted class, and gives true. It may fail where their types cannot match.
CREATE OR REPLACE MACRO sqlroc_check_comparable(actual, predicted) AS
sqlroc_expect(
    sqlroc_is_text(actual) = sqlroc_is_text(predicted) OR sqlroc_is_integer(actual) OR sqlroc_is_integer(predicted),
    'predicted', predicted, 'of the same type as actual, ' || sqlroc_show(actual) || '. Cast one of them.'
);

-- A class is one value, and not a list or a struct.
CREATE OR REPLACE MACRO sqlroc_check_one_class(argument, class) AS
sqlroc_expect(
    NOT sqlroc_is_nested(class), argument, class,
    'one class. If a row has several labels, judge each label on its own, as confusion_at does. If these are '
    || 'scores or one-hot codes, take the place of the largest: list_position(x, list_max(x)), or argmax in Python.'
);

-- A class without regard to letter case, outer white space and a trailing .0. 9, 10 and 13 are the codes of a tab and
-- the two line ends.
CREATE OR REPLACE MACRO sqlroc_loose_class(x) AS
regexp_replace(trim(sqlroc_composed(sqlroc_bare_text(x)), ' ' || chr(9) || chr(10) || chr(13)), '[.]0+$', '');

-- Fails unless the two columns can be classes of one kind. Groups are too small to tell, so all pairs count. A value
-- looks like a score if it has a fraction and no such value is on both sides, or if more whole numbers are only
-- predicted than there are actual classes, and more than 2. The sides may share no class only if there are at most 3 in
-- all, as when a model of two classes is always wrong, and all or none are whole numbers.
CREATE OR REPLACE MACRO sqlroc_check_classes(pairs) AS TABLE
WITH sides AS (
    SELECT actual AS class, true AS is_actual FROM query_table(pairs) WHERE actual IS NOT NULL
    UNION ALL
    SELECT predicted, false FROM query_table(pairs) WHERE actual IS NOT NULL
),
loose_sides AS (SELECT *, sqlroc_loose_class(class) AS loose FROM sides),
spellings AS (
    SELECT
        min(sqlroc_show(class)) AS shown, bool_or(is_actual) AS is_actual, bool_or(NOT is_actual) AS is_predicted,
        min(sqlroc_bytes(class)) <> max(sqlroc_bytes(class))
        OR min(sqlroc_show(class)) <> max(sqlroc_show(class)) AS varies,
        regexp_matches(loose, '^-?[0-9]+$') AS is_whole,
        regexp_matches(loose, '^-?[0-9]*([.][0-9]|[0-9]e-)') AS has_fraction
    FROM loose_sides
    GROUP BY loose
),
evidence AS (
    SELECT
        min(CASE WHEN varies THEN shown END) AS misspelt,
        min(CASE WHEN is_actual THEN shown END) AS an_actual, min(CASE WHEN is_predicted THEN shown END) AS a_predicted,
        CASE
            WHEN NOT bool_or(has_fraction AND is_actual AND is_predicted) AND bool_or(has_fraction)
                THEN min(CASE WHEN has_fraction THEN shown END)
            WHEN count(CASE WHEN is_whole AND NOT is_actual THEN 1 END) > greatest(
                2, count(CASE WHEN is_actual THEN 1 END))
                THEN max(CASE WHEN is_whole AND NOT is_actual THEN shown END)
        END AS a_score,
        bool_or(is_actual AND is_predicted) OR (count(*) < 4 AND bool_or(is_whole) = bool_and(is_whole)) AS may_match
    FROM spellings
)
SELECT CASE
    WHEN misspelt IS NOT NULL THEN sqlroc_fail(
        'the class ' || misspelt || ' also occurs in other letter case, with outer spaces or with a trailing .0. '
        || 'Write it in one way or, if they are different classes, rename one.')
    WHEN a_score IS NOT NULL THEN sqlroc_fail(
        a_score || ' looks like a score, passed where a class belongs. '
        || 'Turn scores into classes first, or use confusion_at or multiclass_auc.')
    WHEN NOT may_match THEN sqlroc_fail(
        'actual and predicted have no class in common: one has ' || an_actual || ', the other ' || a_predicted
        || '. Write both in one way, as text or as numbers.')
    ELSE true
END AS classes_match
FROM evidence;

-- Every pair of the classes that occur in a group, with its count. A group without any has one row of NULLs. The limit
-- of 1000 classes keeps a group within a million cells.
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
    HAVING CASE
        WHEN actual IS NULL THEN true
        WHEN sqlroc_check_one_class('actual', actual) AND sqlroc_check_one_class('predicted', predicted)
            THEN sqlroc_check_comparable(actual, predicted)
    END
),
each_group AS (
    SELECT grp, sqlroc_total(CASE WHEN actual IS NULL THEN n ELSE 0 END) AS n_missing
    FROM pairs CROSS JOIN sqlroc_check_classes('pairs') AS checked
    WHERE classes_match
    GROUP BY grp
),
classes AS (SELECT grp, actual AS class FROM pairs UNION SELECT grp, predicted FROM pairs),
counted_classes AS (
    SELECT grp, class, count(*) OVER (PARTITION BY grp) AS n_classes FROM classes WHERE class IS NOT NULL
),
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
