-- Kernels of the aggregate forms. Each takes the positives' and the negatives' scores as two lists.
-- `register` shadows the three sqlroc_kernel_ macros with NumPy UDFs (sqlroc/kernels.py).
-- list_transform([x], lambda name: ...)[1] gives x a name, so that it is computed once.
-- Fields are read as x['f']: under HAVING, DuckDB takes x.f for a column.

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

-- The pairs in which one of `ours` is at least one of `theirs`: our places in the sorted whole, less
-- the places that we would have alone.
CREATE OR REPLACE MACRO sqlroc_list_wins_or_ties(ours, theirs) AS
list_sum(list_transform(
    list_sort(list_concat(
        list_transform(CAST(ours AS DOUBLE[]), lambda sqlroc_s: {'score': sqlroc_s, 'is_ours': true}),
        list_transform(CAST(theirs AS DOUBLE[]), lambda sqlroc_s: {'score': sqlroc_s, 'is_ours': false})), 'ASC'),
    lambda sqlroc_r, sqlroc_i: CASE WHEN sqlroc_r['is_ours'] THEN sqlroc_i ELSE 0 END
)) - len(ours) * (len(ours) + 1) // 2;

CREATE OR REPLACE MACRO sqlroc_kernel_twice_wins(positives, negatives) AS
CAST(
    len(positives) * len(negatives)
    + sqlroc_list_wins_or_ties(positives, negatives) - sqlroc_list_wins_or_ties(negatives, positives)
    AS BIGINT
);

-- The sizes and costs are named first: a lambda that mentioned a list would copy it over and over.
CREATE OR REPLACE MACRO sqlroc_list_losses(points, n_pos, n_neg, cost_fp, cost_fn) AS
list_transform(
    [{
        'n_pos': n_pos, 'cost_fp': cost_fp, 'cost_fn': cost_fn,
        'gains': n_neg * greatest(-cost_fp, 0) + n_pos * greatest(-cost_fn, 0)
    }],
    lambda sqlroc_k: list_transform(points, lambda sqlroc_p: {
        'point': sqlroc_p,
        'loss': sqlroc_p['fp'] * sqlroc_k['cost_fp'] + (sqlroc_k['n_pos'] - sqlroc_p['tp']) * sqlroc_k['cost_fn'],
        'gains': sqlroc_k['gains']
    })
)[1];

-- The first point whose cost ties with the least, as in sqlroc_cost_rule.
CREATE OR REPLACE MACRO sqlroc_kernel_cheapest(positives, negatives, cost_fp, cost_fn) AS
list_transform(
    [sqlroc_list_losses(sqlroc_kernel_points(positives, negatives), len(positives), len(negatives), cost_fp, cost_fn)],
    lambda sqlroc_all: list_transform(
        [list_min(list_transform(sqlroc_all, lambda sqlroc_c: sqlroc_c['loss']))],
        lambda sqlroc_least: list_filter(
            sqlroc_all,
            lambda sqlroc_c: sqlroc_c['loss'] - sqlroc_least <= sqlroc_slack(abs(sqlroc_c['loss']) + sqlroc_c['gains'])
        )[1]['point']
    )[1]
)[1];
