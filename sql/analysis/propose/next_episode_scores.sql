-- One row for each field and context, with how often a subject's commonest earlier value was that of their last
-- episode. Its rivals are everyone's commonest value there, and the subject's own across all contexts.
with turns as materialized (
    select
        *,
        row_number() over (ballot order by occurred_at desc, episode desc) = 1 as is_last,
        count(*) over ballot as episodes
    from sampled_votes
    window ballot as (partition by path, per, context, subject)
),

earlier as materialized (
    select
        path,
        per,
        context,
        subject,
        value,
        count(*) as votes,
        max(occurred_at) as last_at
    from turns
    where not is_last
    group by all
),

own as (
    select
        path,
        per,
        context,
        subject,
        arg_max(value, (votes, last_at, value)) as guess
    from earlier
    group by all
),

crowd as (
    select distinct on (path, per, context)
        path,
        per,
        context,
        value as guess
    from earlier
    group by path, per, context, value
    order by sum(votes) desc, value asc
),

overall as (
    select distinct on (path, per, subject)
        path,
        per,
        subject,
        value as guess
    from earlier
    group by path, per, subject, value
    order by sum(votes) desc, max(last_at) desc, value desc
),

judged as (
    select
        path,
        per,
        turns.is_mixed,
        turns.value = own.guess as is_right,
        turns.value = crowd.guess as is_crowd_right,
        turns.value = overall.guess as is_overall_right
    from turns
    inner join own using (path, per, context, subject)
    inner join crowd using (path, per, context)
    inner join overall using (path, per, subject)
    where turns.is_last and turns.episodes >= 3
)

select
    path,
    per,
    count(*) as episodes,
    avg(is_mixed::integer) as mixed_share,
    avg(is_right::integer) as share,
    avg(is_crowd_right::integer) as crowd_share,
    avg(is_overall_right::integer) as overall_share,
    -- A sign test on the episodes where the two differ, at two standard deviations.
    sum(is_right::integer - is_crowd_right::integer) > 2 * sqrt(count_if(is_right != is_crowd_right)) as beats_crowd,
    sum(is_right::integer - is_overall_right::integer) > 2 * sqrt(count_if(is_right != is_overall_right))
        as beats_overall
from judged
group by path, per
order by path asc, share - overall_share desc, per asc
