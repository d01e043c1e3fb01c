-- A date or a time, also as ISO text, in UTC.
CREATE OR REPLACE MACRO sqlroc_moment(name, x) AS
CASE
    WHEN x IS NULL THEN NULL
    WHEN typeof(x) = 'TIMESTAMP WITH TIME ZONE'
        OR sqlroc_is_text(x) AND regexp_matches(CAST(x AS VARCHAR), ':\d\d[\d.]* ?([+-]\d|[A-Z])')
        THEN coalesce(make_timestamp(epoch_us(TRY_CAST(x AS TIMESTAMPTZ))), sqlroc_not_a_moment(name, x))
    WHEN sqlroc_is_text(x) AND NOT regexp_matches(CAST(x AS VARCHAR), '^\s*\d{4}\D') THEN sqlroc_not_a_moment(name, x)
    ELSE coalesce(TRY_CAST(x AS TIMESTAMP), sqlroc_not_a_moment(name, x))
END;

CREATE OR REPLACE MACRO sqlroc_not_a_moment(name, x) AS
sqlroc_fail(
    'the period column ' || name || ' has the value ' || sqlroc_show(x)
    || ', but must hold dates or times, as in 2026-01-31. '
    || 'If it names the periods already, group by it.'
);
