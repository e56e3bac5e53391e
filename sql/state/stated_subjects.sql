-- A statement can reach back through a whole ballot, so these subjects are always counted again.
select distinct
    tenant,
    subject
from statements
