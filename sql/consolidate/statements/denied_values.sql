-- One row for each ending in a message and each earlier value that holds its words. An ending of `note` may be
-- about any predicate, and any retraction may be about a note.
-- materialized
with matches as (
    select
        ending.said_no as ending_no,
        earlier.*,
        ending.op = 'retract' and ending.predicate = earlier.predicate
        and ending.predicate not in ('note', 'standing_instruction') as is_typed,
        ending.topic = earlier.topic as is_exact
    from gisted_utterances as ending
    inner join asserted_values as earlier using (tenant, subject)
    where
        ending.op in ('retract', 'clear')
        and ending.message_key is not null
        and earlier.said_no < ending.said_no
        and (
            ending.predicate in (earlier.predicate, 'note') or (earlier.predicate = 'note' and ending.op = 'retract')
        )
        and is_same_owner(ending.entity_key, ending.names, earlier.entity_key, earlier.names)
        and list_has_all(earlier.gist, ending.key_words)
)

select * exclude (is_typed, is_exact)
from matches
-- "Not jazz" leaves "jazz piano" alone, unless that is all there is.
qualify is_exact or not is_typed or not bool_or(is_typed and is_exact) over (partition by tenant, subject, ending_no)
