-- One row for each text that `text_gists` must reduce to words.
select
    predicate,
    object as text
from worded_utterances
union
select
    'note' as predicate,
    label as text
from worded_utterances
