-- One row for each of `stored_rows` that moves, as its person will have it. Its keys are made anew there.
select
    stored_rows.* exclude (event_key, episode_key, slice_key) replace (
        moves.person as subject,
        nullif(nfc_normalize(coalesce(stored_rows.logged_as, stored_rows.subject)), moves.person) as logged_as,
        -- An anonymous record is known by an alias that is spelled as its own id.
        case
            when stored_rows.alias = coalesce(stored_rows.logged_as, stored_rows.subject)
                then nfc_normalize(stored_rows.alias)
            else nullif(stored_rows.alias, nfc_normalize(coalesce(stored_rows.logged_as, stored_rows.subject)))
        end as alias
    ),
    stored_rows.subject as old_subject,
    moves.shard
from stored_rows
inner join moves
    on
        stored_rows.read_id = moves.read_id
        and stored_rows.tenant = moves.tenant
        and stored_rows.subject = moves.subject
        and stored_rows.logged_as is not distinct from moves.logged_as
