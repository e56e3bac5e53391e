-- One row for each request to forget. It covers what was said before it and, if it is standing, what is said
-- until the user asks to have the same thing remembered.
-- materialized
with requests as (
    select * from gisted_utterances
    where op in ('forget', 'withhold')
),

earlier_messages as (
    select
        requests.said_no,
        arg_max(messages.message_key, (messages.occurred_at, messages.place, messages.message_key)) as meant_message_key
    from requests
    inner join distinct_events as messages using (tenant, subject)
    where
        requests.object = '^'
        and messages.kind = 'user'
        and (messages.occurred_at, messages.place) < (requests.occurred_at, requests.place)
    group by requests.said_no
),

liftings as (
    select
        requests.said_no,
        min(later.occurred_at) as lifted_at
    from requests
    inner join gisted_utterances as later using (tenant, subject)
    where
        later.op = 'remember'
        and later.occurred_at > requests.occurred_at
        and is_about(later.gist, requests.predicate, requests.topic)
    group by requests.said_no
)

select
    requests.*,
    earlier_messages.meant_message_key,
    case
        when requests.op = 'withhold' then coalesce(liftings.lifted_at, 'infinity') else requests.occurred_at
    end as covers_before
from requests
left join earlier_messages using (said_no)
left join liftings using (said_no)
-- A bare "delete that" has a low confidence. It is about memory only if the last message stated something.
where requests.confidence > 0.5 or (requests.tenant, requests.subject, earlier_messages.meant_message_key) in (
    select (said.tenant, said.subject, said.message_key) from gisted_utterances as said
    where said.op = 'assert'
)
