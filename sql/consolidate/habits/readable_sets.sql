-- One row for each set of fields that rules read. Where a source has lookups, `looked_up_sets.sql` stands in.
select
    set_no,
    fields
from field_sets
