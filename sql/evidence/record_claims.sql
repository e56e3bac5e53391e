-- Replace what is known of the texts in `extracted` by `live_claims`, and mark their subjects for a new count.
create or replace temp table changed_texts as
select text_key from live_claims
union
select claims.text_key
from claims
semi join extracted using (text_key, extractor);

insert into stale_subjects
select distinct
    events.tenant,
    events.subject
from events
semi join changed_texts using (text_key);

delete from claims
using extracted
where claims.text_key = extracted.text_key and claims.extractor = extracted.extractor;

delete from extractions
using extracted
where extractions.text_key = extracted.text_key and extractions.extractor = extracted.extractor;

insert into extractions by name
select * from extracted;
