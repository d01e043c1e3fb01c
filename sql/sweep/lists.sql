-- The aggregate forms hold each group's scores as two lists: the positives' and the negatives'.
-- `register` shadows the sqlroc_kernel_ macros with NumPy UDFs.
-- list_transform([x], lambda name: ...)[1] gives x a name, so that it is computed once.
-- Fields are read as x['f']: under HAVING, DuckDB takes x.f for a column.

-- True or false for a row that counts, NULL for a missing one.
CREATE OR REPLACE MACRO sqlroc_class(label, score) AS
CASE
    WHEN sqlroc_check_label(label) AND sqlroc_check_score('score', score)
    THEN CASE WHEN score IS NOT NULL THEN sqlroc_truth(label) END
END;

CREATE OR REPLACE MACRO sqlroc_scores(label, score, is_pos) AS
coalesce(list(sqlroc_double(score)) FILTER (sqlroc_class(label, score) = is_pos), []);

CREATE OR REPLACE MACRO sqlroc_size(label, score, is_pos) AS len(sqlroc_scores(label, score, is_pos));

-- Each of the items plus a number, kept within [1, most].
CREATE OR REPLACE MACRO sqlroc_list_plus(items, number, most) AS
list_transform([{'plus': number, 'most': most}], lambda sqlroc_k:
    list_transform(items, lambda sqlroc_item: least(greatest(sqlroc_item + sqlroc_k['plus'], 1), sqlroc_k['most'])))[1];

-- Where the second list's scores stand in `grade`, which sorts the first list and the second together.
CREATE OR REPLACE MACRO sqlroc_list_places(grade, n_first) AS
list_where(
    range(1, len(grade) + 1),
    list_transform([n_first], lambda sqlroc_n: list_transform(grade, lambda sqlroc_i: sqlroc_i > sqlroc_n))[1]
);

-- Whether one of the scores equals a score of the first list that stands `step` places from it.
CREATE OR REPLACE MACRO sqlroc_list_meets(first, grade, places, scores, step) AS
list_contains(list_transform(
    list_zip(scores, list_select(first, list_select(grade, sqlroc_list_plus(places, step, len(grade))))),
    lambda sqlroc_pair: sqlroc_pair[1] = sqlroc_pair[2]
), true);

CREATE OR REPLACE MACRO sqlroc_list_read(first, second, grade, with_ties) AS
list_transform([grade], lambda sqlroc_grade:
    list_transform([sqlroc_list_places(sqlroc_grade, len(first))], lambda sqlroc_places:
        list_transform(
            [list_select(second, sqlroc_list_plus(list_select(sqlroc_grade, sqlroc_places), -len(first), len(second)))],
            lambda sqlroc_own: {
                'scores': sqlroc_own,
                'ahead': list_transform(sqlroc_places, lambda sqlroc_place, sqlroc_nth: sqlroc_place - sqlroc_nth),
                'is_ordered': NOT sqlroc_list_meets(first, sqlroc_grade, sqlroc_places, sqlroc_own, 1),
                'has_ties': CASE WHEN with_ties THEN sqlroc_list_meets(first, sqlroc_grade, sqlroc_places, sqlroc_own, -1) END
            }
        )[1]
    )[1]
)[1];

-- The second list's `scores` from the highest down, and how many of the first are `ahead` of or tied with each.
-- Plain numbers sort three times as fast as pairs, but a sort need not keep ties in order. Then the pairs are sorted.
CREATE OR REPLACE MACRO sqlroc_list_merged(first, second, with_ties) AS
list_transform(
    [sqlroc_list_read(first, second, list_grade_up(list_concat(first, second), 'DESC'), with_ties)],
    lambda sqlroc_plain: CASE WHEN sqlroc_plain['is_ordered'] THEN sqlroc_plain ELSE sqlroc_list_read(
        first, second,
        list_grade_up(
            list_transform(list_concat(first, second), lambda sqlroc_s, sqlroc_at: (sqlroc_s, -sqlroc_at)), 'DESC'),
        with_ties)
    END
)[1];

CREATE OR REPLACE MACRO sqlroc_list_pairs_ahead(merged) AS coalesce(list_sum(merged['ahead']), 0);

-- Only ties need the second sort.
CREATE OR REPLACE MACRO sqlroc_kernel_twice_wins(positives, negatives) AS
CAST(list_transform([sqlroc_list_merged(negatives, positives, true)], lambda sqlroc_r:
    len(positives) * len(negatives) - sqlroc_list_pairs_ahead(sqlroc_r) + CASE
        WHEN sqlroc_r['has_ties'] THEN sqlroc_list_pairs_ahead(sqlroc_list_merged(positives, negatives, false))
        ELSE len(positives) * len(negatives) - sqlroc_list_pairs_ahead(sqlroc_r)
    END
)[1] AS BIGINT);

-- The place of the first loss that ties with the least, as in sqlroc_pick.
CREATE OR REPLACE MACRO sqlroc_list_first_best(losses) AS
list_transform([losses], lambda sqlroc_losses: list_transform([list_min(sqlroc_losses)], lambda sqlroc_least:
    list_position(
        list_transform(sqlroc_losses, lambda sqlroc_loss: sqlroc_loss - sqlroc_least <= sqlroc_slack(sqlroc_loss)), true)
)[1])[1];

-- What is lost at the origin, and down to each helpful score: `saving` for each that is passed, and
-- `price` for each of the others that is flagged.
CREATE OR REPLACE MACRO sqlroc_list_losses(others_ahead, n, saving, price) AS
list_transform([{'n': n, 'saving': saving, 'price': price}], lambda sqlroc_k: list_transform(
    list_prepend(0, others_ahead),
    lambda sqlroc_ahead, sqlroc_i: (sqlroc_k['n'] + 1 - sqlroc_i) * sqlroc_k['saving'] + sqlroc_ahead * sqlroc_k['price']
))[1];

CREATE OR REPLACE MACRO sqlroc_list_if(condition, items) AS CASE WHEN condition THEN items ELSE [] END;

-- The cheapest threshold is the origin or a helpful score: one that it pays to flag.
CREATE OR REPLACE MACRO sqlroc_kernel_cheapest(positives, negatives, cost_fp, cost_fn) AS
list_transform(
    [{
        'others': list_concat(sqlroc_list_if(cost_fn <= 0, positives), sqlroc_list_if(cost_fp >= 0, negatives)),
        'helpful': list_concat(sqlroc_list_if(cost_fn > 0, positives), sqlroc_list_if(cost_fp < 0, negatives)),
        'saving': greatest(cost_fn, -cost_fp), 'price': greatest(cost_fp, -cost_fn)
    }],
    lambda sqlroc_in: list_transform([sqlroc_list_merged(sqlroc_in['others'], sqlroc_in['helpful'], false)], lambda sqlroc_r:
        list_prepend(sqlroc_infinity(), sqlroc_r['scores'])[sqlroc_list_first_best(
            sqlroc_list_losses(sqlroc_r['ahead'], len(sqlroc_r['ahead']), sqlroc_in['saving'], sqlroc_in['price']))]
    )[1]
)[1];

-- A class's scores from the highest down, each with how many of its class reach that far.
CREATE OR REPLACE MACRO sqlroc_list_ranks(scores, is_pos) AS
list_transform(
    list_sort(CAST(scores AS DOUBLE[]), 'DESC'),
    lambda sqlroc_s, sqlroc_i: {'down': 0 - sqlroc_s, 'is_pos': is_pos, 'reach': sqlroc_i}
);

-- The counts after each row.
CREATE OR REPLACE MACRO sqlroc_list_steps(positives, negatives) AS
list_transform(
    list_sort(list_concat(sqlroc_list_ranks(positives, true), sqlroc_list_ranks(negatives, false)), 'ASC'),
    lambda sqlroc_r, sqlroc_i: {
        'threshold': 0 - sqlroc_r['down'],
        'tp': CASE WHEN sqlroc_r['is_pos'] THEN sqlroc_r['reach'] ELSE sqlroc_i - sqlroc_r['reach'] END,
        'fp': CASE WHEN sqlroc_r['is_pos'] THEN sqlroc_i - sqlroc_r['reach'] ELSE sqlroc_r['reach'] END
    }
);

-- Each item but the last, with the next one.
CREATE OR REPLACE MACRO sqlroc_list_neighbours(items) AS
list_transform([items], lambda sqlroc_items: list_zip(sqlroc_items, sqlroc_items[2:], true))[1];

CREATE OR REPLACE MACRO sqlroc_list_end(threshold) AS [{'threshold': threshold, 'tp': 0::BIGINT, 'fp': 0::BIGINT}];

-- The origin, and the last step of each score: a list of (threshold, tp, fp).
CREATE OR REPLACE MACRO sqlroc_kernel_points(positives, negatives) AS
list_transform(
    list_filter(
        sqlroc_list_neighbours(list_concat(
            sqlroc_list_end(sqlroc_infinity()),
            sqlroc_list_steps(positives, negatives),
            sqlroc_list_end(-sqlroc_infinity()))),
        lambda sqlroc_pair: sqlroc_pair[1]['threshold'] <> sqlroc_pair[2]['threshold']),
    lambda sqlroc_pair: sqlroc_pair[1]
);
