-- One row for each of `worded_utterances`, with the words by which it finds others, and by which they find it.
-- materialized
select
    said.*,
    own.topic,
    own.key_words,
    labels.topic as label_words,
    list_concat(own.gist, labels.topic) as gist
from worded_utterances as said
inner join text_gists as own on said.predicate = own.predicate and said.object = own.text
inner join text_gists as labels on labels.predicate = 'note' and said.label = labels.text
