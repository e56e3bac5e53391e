-- One row for each topic, with what the fold needs of its rule. `factfold tune` tries others in their place.
select
    topic_no,
    is_many,
    support_billionths,
    min_episodes,
    min_subjects,
    window_size
from topics
