-- One row for each note that repeats one of the `concealed_values`, or is on the topic of a concealed predicate: a
-- typed fact would have hidden "I have a mild allergy to nuts".
-- variables: concealed
-- materialized
with notes as (
    select * from made_statements
    where predicate = 'note' and not list_contains($concealed::varchar[], 'note')
)

select notes.*
from notes
semi join concealed_values as hidden
    on
        notes.tenant = hidden.tenant
        and notes.subject = hidden.subject
        and hidden.is_value
        and shows(notes.object, hidden.wording)

union

select * from notes
where list_has_any(split(topics, ' '), $concealed::varchar[])
