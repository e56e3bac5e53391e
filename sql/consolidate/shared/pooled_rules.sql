-- One row for each rule, as it reads `pooled_events`. Each subject's own count has chosen their votes already.
-- materialized
select
    * replace (
        case when is_shared then 'value' end as path,
        case when is_shared and context_path is not null then 'context' end as context_path,
        [predicate] as sources,
        'last' as vote,
        conditions[:0] as conditions,
        case when false then bins end as bins,
        false as is_shared
    )
from main.rules
