-- The rows that a conversation format's adapter made, cleaned like those of any other record.
with trims as (
    select
        * replace (
            trimmed(tenant) as tenant,
            trimmed(subject) as subject,
            trimmed(event_id) as event_id,
            trimmed(episode) as episode,
            trimmed(time) as time
        )
    from records
)

select
    * replace (
        present(tenant) as tenant,
        present(subject) as subject,
        present(event_id) as event_id,
        present(episode) as episode,
        present(time) as time
    ),
    null as found
from trims
