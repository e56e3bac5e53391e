-- How the time of a record is read. Each macro gives null for text that it cannot read.

create or replace temp macro in_zone(wall_time, zone_name) as
if(zone_name = 'UTC', make_timestamptz(epoch_us(wall_time)), timezone(zone_name, wall_time));

-- The size tells the unit. A number before 1973 is more likely a counter or a spreadsheet's day.
create or replace temp macro epoch_time(amount) as
make_timestamptz(case
    when amount < 100000000 then null
    when amount < 100000000000 then floor(amount * 1000000)
    when amount < 100000000000000 then floor(amount * 1000)
    when amount < 100000000000000000 then floor(amount)
    when amount < 9000000000000000000 then floor(amount)::bigint // 1000
end::bigint);

create or replace temp macro whole_epoch_time(amount) as
make_timestamptz(case
    when amount < 100000000 then null
    when amount < 100000000000 then amount * 1000000
    when amount < 100000000000000 then amount * 1000
    when amount < 100000000000000000 then amount
    else amount // 1000
end);

-- Only spellings in which day and month cannot be swapped. With dots, the day always comes first.
create or replace temp macro spelled_day(raw) as
case
    when regexp_matches(raw, '^\d{4}\D|^\d{8}$')
        then try_strptime(
            raw, ['%Y-%m-%d', '%Y/%m/%d', '%Y.%m.%d', '%Y%m%d', '%Y-%b-%d', '%Y %b %d', '%Y年%m月%d日']
        )
    when regexp_matches(raw, '^\d\d?\.\d\d?\.\d{4}$') then try_strptime(raw, '%d.%m.%Y')
    when regexp_matches(raw, '^\d\d?-[a-zA-Z]{3}-\d\d$') then try_strptime(raw, '%d-%b-%y')
    when regexp_matches(raw, '\d{4}$')
        then try_strptime(
            regexp_replace(
                regexp_replace(lower(raw), '^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+', ''),
                '(\d)(?:st|nd|rd|th)?\W+|(sep)t\W+|([a-z])\W+', '\1\2\3 ', 'g'
            ),
            ['%d %b %Y', '%d %B %Y', '%b %d %Y', '%B %d %Y']
        )
end;

create or replace temp macro spelled_wall_time(part) as
spelled_day(part.day) + case
    when part.hours = '' then interval 0 second
    when part.hours::int <= if(part.half = '', 23, 12) and part.minutes < '60' and part.seconds < '60'
        then to_microseconds(
            (if(part.half = '', part.hours::int, part.hours::int % 12) + if(lower(part.half) = 'p', 12, 0))
            * 3600000000
            + part.minutes::bigint * 60000000
            + (rpad(part.seconds, 2, '0') || rpad(part.fraction, 6, '0'))::bigint
        )
end;

create or replace temp macro spelled_time(raw, zone_name) as
list_transform(
    [
        regexp_extract(
            regexp_replace(
                -- Unix tools put the year after the clock.
                regexp_replace(raw, '^([^:]*) (\d\d:\d\d:\d\d.*) (\d{4})\b', '\1 \3 \2'),
                '^(\d{8})[T_ ](\d\d)(\d\d)(\d\d)', '\1T\2:\3:\4'
            ),
            '(?i)^(.*?\d日?)(?:(?:T|,?\s+(?:at )?|[:_])(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?'
            || '[\s\pZ]*(?:([ap])\.?m\.?)?\s*(Z|UTC|GMT)?\s*(?:([+-])([01]?\d)(?::?([0-5]\d))?'
            || '(?:\[.*\]| \(.*\)| [A-Z]{3,5})?)?)?$',
            ['day', 'hours', 'minutes', 'seconds', 'fraction', 'half', 'utc', 'sign', 'east', 'east_minutes']
        )
    ],
    -- `in_zone` would repeat this long expression, and planning pays for each copy.
    lambda part: timezone(
        if(part.utc || part.sign = '', zone_name, 'UTC'),
        spelled_wall_time(part) - to_minutes(
            if(part.sign = '-', -1, 1) * (('0' || part.east)::int * 60 + ('0' || part.east_minutes)::int)
        )
    )
)[1];

-- The commonest spellings come first, by the cheapest tests.
create or replace temp macro any_time(raw, zone_name) as
coalesce(
    case
        when ends_with(raw, 'Z') and strlen(raw) >= 20 then in_zone(try_cast(raw as timestamp), 'UTC')
        when regexp_matches(raw, '^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d:\d\d(?:\.\d+)?)?$')
            then in_zone(try_cast(raw as timestamp), zone_name)
        when regexp_matches(raw, '^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?[+-][01]\d(?::?[0-5]\d)?$')
            then try_cast(raw as timestamptz)
        when regexp_matches(raw, '^(?:19|20)\d{6}(?:\d{4}|\d{6})?$')
            then in_zone(try_strptime(raw, ['%Y%m%d', '%Y%m%d%H%M', '%Y%m%d%H%M%S']), zone_name)
        when regexp_matches(raw, '^\d+$') then whole_epoch_time(try_cast(raw as bigint))
        -- A spreadsheet's 1.77E+12 has lost the day.
        when regexp_matches(raw, '^\d+\.\d+$|^\d\.\d{8,}[eE]\+?\d+$')
            then epoch_time(try_cast(raw as decimal(28, 6)))
    end,
    case when strlen(raw) <= 80 then spelled_time(raw, zone_name) end
);

create or replace temp macro is_plausible(instant) as
coalesce(instant >= '1900-01-01T00:00:00Z' and instant < '3000-01-01T00:00:00Z', false);

-- 1 January 1970 in any time zone: the first day of a clock that was never set.
create or replace temp macro is_unset_clock(instant) as
instant >= '1969-12-31T10:00:00Z' and instant < '1970-01-02T12:00:00Z';

create or replace temp macro unread_time_reason(raw, time_format) as
case
    when raw is null then 'the record has no time'
    else
        'cannot read the time'
        || quoted(raw)
        || case
            when time_format is not null then ' with the `time_format` ' || time_format
            when regexp_matches(raw, '^\d\d?[-/. ]\d\d?[-/. ]\d\d')
                then
                    ': day and month could be in either order. '
                    || 'Set `time_format`, such as ''%d/%m/%Y'' or ''%m/%d/%Y'''
            when regexp_matches(raw, '^-?[\d.]+$') then ': as an epoch time it is not between 1973 and 2999'
            else '. Use ISO 8601 from 1900 to 2999, or set `time_format`'
        end
end;
