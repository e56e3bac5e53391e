-- One row for each of a model's verdicts that is in force, and finds its two sides related.
select *
from llm_verdicts
where is_applied and verdict != 'unrelated'
