-- One row for each retraction that follows from what a later utterance says in other words.
with typed as (
    select * from denied_values
    where predicate not in ('note', 'standing_instruction')
    union all
    select * from replaced_values
),

-- A note goes with a typed fact that it repeats.
outlived_notes as (
    select
        typed.ending_no,
        notes.*
    from typed
    inner join asserted_values as notes using (tenant, subject)
    where
        notes.predicate = 'note'
        and notes.said_no < typed.ending_no
        and is_same_owner(typed.entity_key, typed.names, notes.entity_key, notes.names)
        and (
            list_has_all(notes.gist, typed.key_words)
            or (notes.message_key = typed.message_key and mentions(notes.object, typed.object))
        )
),

-- A new manager ends the last one's name and role.
former_contacts as (
    select
        typed.ending_no,
        named.*
    from typed
    semi join gisted_utterances as ending on typed.ending_no = ending.said_no and ending.op = 'clear'
    inner join asserted_values as named on typed.tenant = named.tenant and typed.subject = named.subject
    where
        typed.predicate = 'has_contact'
        and named.said_no < typed.ending_no
        and (
            (named.predicate = 'has_contact_named' and list_contains(named.names, typed.value))
            or (named.predicate = 'is_a' and named.entity is not null and named.value = typed.value)
        )
),

ended as (
    select * from denied_values
    union
    select * from outlived_notes
    union
    select * from former_contacts
    union
    -- A withheld value is not counted, yet what it replaced must not come back.
    select replaced_values.* from replaced_values
    semi join withheld_utterances as withheld
        on
            replaced_values.tenant = withheld.tenant
            and replaced_values.subject = withheld.subject
            and replaced_values.ending_no = withheld.said_no
),

retractions as (
    select distinct
        ending.* replace (
            ended.entity as entity, ended.entity_key as entity_key, ended.predicate as predicate,
            ended.object as object, ended.value as value, 'retract' as op
        )
    from ended
    inner join gisted_utterances as ending
        on ended.tenant = ending.tenant and ended.subject = ending.subject and ended.ending_no = ending.said_no
)

select retractions.* exclude (value, entity_key, thing_key, names, label, said_no, topic, key_words, label_words, gist)
from retractions
-- Saying a thing again does not end it, and what a retraction names exactly needs no second one.
anti join gisted_utterances as said
    on
        retractions.tenant = said.tenant
        and retractions.subject = said.subject
        and retractions.message_key = said.message_key
        and retractions.entity_key is not distinct from said.entity_key
        and retractions.predicate = said.predicate
        and retractions.value = said.value
        and retractions.said_no <= said.said_no
        and said.op in ('assert', 'retract')
