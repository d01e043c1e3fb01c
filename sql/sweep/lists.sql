-- The aggregate forms hold each group's rows as one list of cases, so that a volatile argument is drawn once a row.
-- The list is sorted, summed and read by a sqlroc_kernel_ macro. `register` replaces those with NumPy UDFs.
-- list_transform([x], lambda name: ...)[1] gives x a name, so that it is computed once.
-- A list that is read inside a lambda must have such a name, or it is computed again for every item.
-- Fields are read as x['f']: under HAVING, DuckDB takes x.f for a column.

-- True, or an error. The checks draw a volatile argument anew, so no test may need two draws to agree.
CREATE OR REPLACE MACRO sqlroc_check_case(label, score, weight, lower_is_positive) AS
CASE
    WHEN NOT sqlroc_check_flag('lower_is_positive', lower_is_positive) THEN false
    WHEN sqlroc_double(weight) = 0 THEN true
    WHEN NOT sqlroc_has_weight(weight) THEN true
    WHEN NOT CASE
        WHEN sqlroc_is_boolean(label) THEN true
        WHEN sqlroc_is_number(label) THEN list_contains([0e0, 1e0], sqlroc_double(label))
        ELSE sqlroc_is_truth_word(label)
    END THEN sqlroc_check_label(label)
    ELSE sqlroc_check_score('score', score)
END;

-- The class of a checked label, from one draw.
CREATE OR REPLACE MACRO sqlroc_class(label) AS
CASE WHEN sqlroc_is_boolean(label) OR sqlroc_is_number(label) THEN TRY_CAST(label AS BOOLEAN)
    ELSE sqlroc_is_yes(label) END;

-- All rows, also those without a label, a score or any weight.
CREATE OR REPLACE MACRO sqlroc_cases(label, score, weight, lower_is_positive) AS
list({'is_pos': sqlroc_class(label), 'score': sqlroc_turn(sqlroc_score(score), lower_is_positive),
    'weight': sqlroc_double(weight)})
FILTER (sqlroc_check_case(label, score, weight, lower_is_positive));

-- A value of the type that counts have. It is NULL where no row has weight, and so there is no result.
CREATE OR REPLACE MACRO sqlroc_count_model(weight) AS any_value(NULLIF(sqlroc_weight(weight), 0));

-- The sum of a list without piling up rounding errors, and 0 for an empty one.
CREATE OR REPLACE MACRO sqlroc_list_total(items) AS coalesce(list_aggregate(items, 'fsum'), 0);

-- Running sums by doubling: each round adds the sum that ends 1, 2, 4, ... places before.
-- A round's shift is wrapped in a list, because list_reduce wants its items to have the type of its result.
CREATE OR REPLACE MACRO sqlroc_list_doubled(items) AS
list_transform([items], lambda sqlroc_items: list_reduce(
    list_transform(range(CAST(ceil(log2(len(sqlroc_items) + 1)) AS BIGINT)), lambda sqlroc_round: [2 ** sqlroc_round]),
    lambda sqlroc_sums, sqlroc_shift: list_transform(
        list_zip(sqlroc_sums, list_concat(list_resize([0e0], CAST(sqlroc_shift[1] AS BIGINT), 0e0), sqlroc_sums), true),
        lambda sqlroc_two: sqlroc_two[1] + sqlroc_two[2]),
    sqlroc_items
))[1];

-- The sums of the first one, two, three and all of four items.
CREATE OR REPLACE MACRO sqlroc_four_sums(a, b, c, d) AS
{'one': a, 'two': a + b, 'three': a + b + c, 'all': a + b + c + d};

-- The items in fours, each with its own running sums. The last is filled up with 0.
CREATE OR REPLACE MACRO sqlroc_list_fours(items) AS
list_transform([items], lambda sqlroc_items: list_transform(
    range(1, len(sqlroc_items) + 1, 4),
    lambda sqlroc_j: sqlroc_four_sums(
        sqlroc_items[sqlroc_j], sqlroc_at(sqlroc_items, sqlroc_j + 1),
        sqlroc_at(sqlroc_items, sqlroc_j + 2), sqlroc_at(sqlroc_items, sqlroc_j + 3))
))[1];

-- The total of each four.
CREATE OR REPLACE MACRO sqlroc_list_totals(fours) AS list_transform(fours, lambda sqlroc_four: sqlroc_four['all']);

-- A four's running sums, counted on from the total of all items before it.
CREATE OR REPLACE MACRO sqlroc_counted_on(four, before) AS
[before + four['one'], before + four['two'], before + four['three'], before + four['all']];

-- The running sums of the items, from their fours and the running sums of the fours' totals.
CREATE OR REPLACE MACRO sqlroc_list_spread(fours, sums) AS
flatten(list_transform(
    list_zip(fours, list_prepend(0e0, sums), true),
    lambda sqlroc_pair: sqlroc_counted_on(sqlroc_pair[1], sqlroc_pair[2])
));

-- The running sums. Doubling would go over a million items 20 times, which is several times the work of the rest of
-- an aggregate. So only the totals of sixteens (fours of fours) are doubled, which takes a fifth of the time.
CREATE OR REPLACE MACRO sqlroc_list_sums(items) AS
list_transform([sqlroc_list_fours(items)], lambda sqlroc_fours:
    list_transform([sqlroc_list_fours(sqlroc_list_totals(sqlroc_fours))], lambda sqlroc_sixteens:
        sqlroc_list_spread(
            sqlroc_fours,
            sqlroc_list_spread(sqlroc_sixteens, sqlroc_list_doubled(sqlroc_list_totals(sqlroc_sixteens))))
    )[1]
)[1];

-- A case's score, or NULL if it has no label or no weight.
CREATE OR REPLACE MACRO sqlroc_usable_score(one) AS
CASE WHEN one['is_pos'] IS NOT NULL AND one['weight'] > 0 THEN one['score'] END;

-- A case's weight, below 0 for a negative.
CREATE OR REPLACE MACRO sqlroc_signed_weight(one) AS one['weight'] * (2 * CAST(one['is_pos'] AS TINYINT) - 1);

-- The usable cases' scores from the highest down, and their signed weights. Numbers sort much faster than structs.
CREATE OR REPLACE MACRO sqlroc_list_sorted(cases) AS
list_transform([cases], lambda sqlroc_cases:
    list_transform([list_transform(sqlroc_cases, lambda sqlroc_c: sqlroc_usable_score(sqlroc_c))], lambda sqlroc_scores:
        list_transform(
            -- The places of the scores that are not NULL, in order.
            [list_resize(list_grade_up(sqlroc_scores, 'DESC', 'NULLS LAST'), list_count(sqlroc_scores))],
            lambda sqlroc_order: {
                'scores': list_select(sqlroc_scores, sqlroc_order),
                'weights': list_select(
                    list_transform(sqlroc_cases, lambda sqlroc_c: sqlroc_signed_weight(sqlroc_c)), sqlroc_order)
            }
        )[1]
    )[1]
)[1];

-- The last place of each run of equal scores.
CREATE OR REPLACE MACRO sqlroc_list_ends(scores) AS
list_filter(range(1, len(scores) + 1), lambda sqlroc_i: scores[sqlroc_i] IS DISTINCT FROM scores[sqlroc_i + 1]);

-- A class's weight up to each of the places: the positives' for a sign of 1, and the negatives' for -1.
CREATE OR REPLACE MACRO sqlroc_list_counts(weights, sign, places) AS
list_select(sqlroc_list_sums(list_transform(weights, lambda sqlroc_w: greatest(sign * sqlroc_w, 0))), places);

-- The sweep, as three lists: the distinct scores from the highest down, and tp and fp there. Also n_pos and n_neg.
CREATE OR REPLACE MACRO sqlroc_list_sweep(cases) AS
list_transform([sqlroc_list_sorted(cases)], lambda sqlroc_sorted:
    list_transform(
        list_transform([sqlroc_list_ends(sqlroc_sorted['scores'])], lambda sqlroc_ends: {
            'scores': list_select(sqlroc_sorted['scores'], sqlroc_ends),
            'tp': sqlroc_list_counts(sqlroc_sorted['weights'], 1, sqlroc_ends),
            'fp': sqlroc_list_counts(sqlroc_sorted['weights'], -1, sqlroc_ends)
        }),
        lambda sqlroc_lists: {
            'scores': sqlroc_lists['scores'], 'tp': sqlroc_lists['tp'], 'fp': sqlroc_lists['fp'],
            'n_pos': sqlroc_at(sqlroc_lists['tp'], -1), 'n_neg': sqlroc_at(sqlroc_lists['fp'], -1)
        }
    )[1]
)[1];

-- The count at a point; the origin is point 0.
CREATE OR REPLACE MACRO sqlroc_at(counts, point) AS coalesce(counts[point], 0);

-- What a point adds to a count.
CREATE OR REPLACE MACRO sqlroc_added(counts, point) AS counts[point] - sqlroc_at(counts, point - 1);

-- The AUC. Each point's new positives lose to the negatives above them, and half to those that tie: twice that is
-- summed. Replaceable: takes the list of sqlroc_cases, and gives the area, or NULL without both classes.
CREATE OR REPLACE MACRO sqlroc_kernel_auc(cases) AS
list_transform([sqlroc_list_sweep(cases)], lambda sqlroc_s: list_transform(
    [sqlroc_list_total(list_transform(
        sqlroc_s['fp'], lambda sqlroc_fp, sqlroc_i: sqlroc_added(sqlroc_s['tp'], sqlroc_i)
        * (sqlroc_fp + sqlroc_at(sqlroc_s['fp'], sqlroc_i - 1))))],
    lambda sqlroc_lost: sqlroc_area(
        sqlroc_beyond_noise(2 * sqlroc_s['n_pos'] * sqlroc_s['n_neg'], sqlroc_lost),
        sqlroc_s['n_pos'], sqlroc_s['n_neg'])
)[1])[1];

-- Replaceable: takes the list of sqlroc_cases, and gives the mean precision at the positives, or NULL without any.
CREATE OR REPLACE MACRO sqlroc_kernel_average_precision(cases) AS
list_transform([sqlroc_list_sweep(cases)],
    lambda sqlroc_s: CASE WHEN sqlroc_s['n_pos'] > 0 THEN least(1, sqlroc_list_total(list_transform(
    sqlroc_s['tp'], lambda sqlroc_tp, sqlroc_i: sqlroc_added(sqlroc_s['tp'], sqlroc_i)
    * sqlroc_precision(sqlroc_tp, sqlroc_s['fp'][sqlroc_i])
)) / sqlroc_s['n_pos']) END)[1];

-- Replaceable: takes the list of sqlroc_cases, and gives the widest gap between tpr and fpr, or NULL without both
-- classes.
CREATE OR REPLACE MACRO sqlroc_kernel_ks(cases) AS
list_transform([sqlroc_list_sweep(cases)], lambda sqlroc_s: list_max(list_transform(
    sqlroc_s['tp'],
    lambda sqlroc_tp, sqlroc_i: abs(
        sqlroc_ratio(sqlroc_tp, sqlroc_s['n_pos']) - sqlroc_ratio(sqlroc_s['fp'][sqlroc_i], sqlroc_s['n_neg']))
)))[1];

-- The first threshold whose cost ties with the least, as in sqlroc_pick. The costs begin with the origin's, which has
-- no score and the threshold infinity.
CREATE OR REPLACE MACRO sqlroc_list_cheapest(sweep, cost_fp, cost_fn) AS
list_transform(
    [list_transform(
        range(len(sweep['tp']) + 1),
        lambda sqlroc_i: sqlroc_at(sweep['fp'], sqlroc_i) * cost_fp
        + sqlroc_beyond_noise(sweep['n_pos'], sqlroc_at(sweep['tp'], sqlroc_i)) * cost_fn)],
    lambda sqlroc_costs: list_transform(
        list_transform([list_min(sqlroc_costs)], lambda sqlroc_least: sqlroc_least + sqlroc_slack(sqlroc_cost_magnitude(
            sqlroc_least, sqlroc_gains(sweep['n_neg'] * cost_fp, sweep['n_pos'] * cost_fn)))),
        lambda sqlroc_limit: coalesce(
            sweep['scores'][
                list_position(list_transform(sqlroc_costs, lambda sqlroc_cost: sqlroc_cost <= sqlroc_limit), true) - 1],
            sqlroc_infinity())
    )[1]
)[1];

-- Replaceable: takes the list of sqlroc_cases and the cost of each kind of error, and gives the highest threshold of
-- least cost, or NULL without a usable case.
CREATE OR REPLACE MACRO sqlroc_kernel_cheapest(cases, cost_fp, cost_fn) AS
list_transform(
    [{'sweep': sqlroc_list_sweep(cases), 'fp': cost_fp, 'fn': cost_fn}],
    lambda sqlroc_in: CASE WHEN sqlroc_in['sweep']['n_pos'] + sqlroc_in['sweep']['n_neg'] > 0
        THEN sqlroc_list_cheapest(sqlroc_in['sweep'], sqlroc_in['fp'], sqlroc_in['fn']) END
)[1];

-- Youden's threshold is the cheapest if each error costs the other class's size.
-- Replaceable: takes the list of sqlroc_cases, and gives that threshold, or NULL without both classes.
CREATE OR REPLACE MACRO sqlroc_kernel_youden(cases) AS
list_transform([sqlroc_list_sweep(cases)], lambda sqlroc_s:
    CASE WHEN sqlroc_s['n_pos'] > 0 AND sqlroc_s['n_neg'] > 0
        THEN sqlroc_list_cheapest(sqlroc_s, sqlroc_s['n_pos'], sqlroc_s['n_neg']) END
)[1];

-- Replaceable: takes the list of sqlroc_cases, and gives a list of (threshold, tp, fp), for the origin and then each
-- distinct score.
CREATE OR REPLACE MACRO sqlroc_kernel_points(cases) AS
list_transform([sqlroc_list_sweep(cases)], lambda sqlroc_s: list_transform(
    range(len(sqlroc_s['scores']) + 1),
    lambda sqlroc_i: {
        'threshold': coalesce(sqlroc_s['scores'][sqlroc_i], sqlroc_infinity()),
        'tp': sqlroc_at(sqlroc_s['tp'], sqlroc_i), 'fp': sqlroc_at(sqlroc_s['fp'], sqlroc_i)
    }
))[1];

-- sqlroc_turn, with the threshold written once, so that it is computed once. Adding 0 makes -0 into 0.
CREATE OR REPLACE MACRO sqlroc_turn_once(threshold, lower_is_positive) AS
threshold * CASE WHEN CAST(lower_is_positive AS VARCHAR) = 'true' THEN -1 ELSE 1 END + 0;

-- sqlroc_cutoff, with the chosen score computed once.
CREATE OR REPLACE MACRO sqlroc_list_cutoff(chosen, score, lower_is_positive) AS
sqlroc_turn_once(
    list_transform(
        [{'chosen': chosen, 'is_float': bool_or(sqlroc_is_float(score))}],
        lambda sqlroc_in: sqlroc_cutoff(sqlroc_in['chosen'], sqlroc_in['is_float'], false)
    )[1],
    lower_is_positive
);
