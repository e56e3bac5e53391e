-- One row for each fact that the pooled votes uphold. It names no episode, since that is someone's own.
select * replace ('shared' as basis, null::varchar as last_episode_id)
from new_current_facts
