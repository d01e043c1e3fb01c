-- The offset or zone that ends a time as text, or ''.
CREATE OR REPLACE MACRO sqlroc_written_zone(x) AS
regexp_extract(CAST(x AS VARCHAR), ':\d\d[\d.]* ?([+-]\d\d:?\d?\d?|[A-Z]\S*)\s*$', 1);

-- Whether a time is known only as an instant, which falls on different days in different places.
CREATE OR REPLACE MACRO sqlroc_is_in_utc(x) AS
CASE
    WHEN sqlroc_is_text(x) THEN regexp_full_match(sqlroc_written_zone(x), 'Z|UTC|GMT|[+-]00:?0*')
    ELSE typeof(x) IN ('TIMESTAMP WITH TIME ZONE', 'TIMESTAMPTZ_NS')
END;

-- A time as text, without the offset or zone that ends it.
CREATE OR REPLACE MACRO sqlroc_without_zone(x) AS
regexp_replace(CAST(x AS VARCHAR), '(:\d\d[\d.]*) ?([+-]\d\d:?\d?\d?|Z|[A-Z]{3,5}|\w+/\S+)\s*$', '\1');

-- A date or a time, also as ISO text, as its own clock shows it. One in UTC is shown by a clock in `time_zone`.
CREATE OR REPLACE MACRO sqlroc_clock(name, x, time_zone) AS
CASE
    WHEN x IS NULL THEN NULL
    WHEN NOT sqlroc_is_text(x) AND sqlroc_is_in_utc(x) THEN timezone(time_zone, TRY_CAST(x AS TIMESTAMPTZ))
    WHEN NOT sqlroc_is_text(x) THEN coalesce(TRY_CAST(x AS TIMESTAMP), sqlroc_not_a_moment(name, x))
    WHEN sqlroc_is_in_utc(x) THEN timezone(time_zone, timezone('UTC', sqlroc_written_clock(name, x)))
    ELSE sqlroc_written_clock(name, x)
END;

-- The date and time that a text shows, whatever its zone. It must begin with a year of four digits.
CREATE OR REPLACE MACRO sqlroc_written_clock(name, x) AS
coalesce(
    CASE WHEN regexp_matches(CAST(x AS VARCHAR), '^\s*\d{4}\D') THEN TRY_CAST(sqlroc_without_zone(x) AS TIMESTAMP) END,
    sqlroc_not_a_moment(name, x)
);

-- The error for a period column that holds something else than dates or times.
CREATE OR REPLACE MACRO sqlroc_not_a_moment(name, x) AS
sqlroc_fail(
    'the period column ' || name || ' has the value ' || sqlroc_show(x)
    || ', but must hold dates or times, as in 2026-01-31. '
    || 'If it names the periods already, group by it.'
);

-- Refuses values whose text would not sort by time: names of months or days, dates that begin with the day or the
-- month, and numbers of different lengths (shapes_differ).
CREATE OR REPLACE MACRO sqlroc_check_time_order(argument, value, shapes_differ, purpose) AS
sqlroc_expect(
    NOT sqlroc_is_varchar(value) OR value IS NULL OR NOT shapes_differ AND NOT regexp_matches(
        lower(CAST(value AS VARCHAR)),
        '(^|[^a-z])(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)'
        || '(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember|[a-z]*day)?($|[^a-z])'
        || '|^[^0-9]*[0-9]{1,2}[^0-9]+[0-9]|^[^0-9]*(0[0-9]|1[0-2])[0-9]{0,2}(19|20)[0-9]{2}$'),
    argument, value, 'a date, a number or an enum' || purpose || ', since as text it would not sort by time.'
);
