-- Put `new_reads` in the ledger. Each replaces what earlier reads gave of the lines that it covers.
update reads
set kept_below = case when new_reads.first_line = 1 then 0 else new_reads.first_line end
from new_reads
where
    reads.file_id = new_reads.file_id
    and new_reads.error is null
    and (new_reads.first_line = 1 or reads.kept_below is null);

delete from rejected_lines
where line is null and read_id in (
    select reads.read_id
    from reads
    semi join new_reads using (file_id)
);

insert into reads by name
select
    new_reads.read_id,
    new_reads.file_id,
    min(new_reads.read_id) over () as run_id,
    new_reads.records,
    min(spans.first_at) as first_at,
    max(spans.last_at) as last_at,
    case when new_reads.error is not null then 0 end as kept_below,
    new_reads.is_checked,
    any_value(new_reads.coverage) as coverage
from new_reads
left join spans using (read_id)
group by new_reads.read_id, new_reads.file_id, new_reads.records, new_reads.error, new_reads.is_checked;

insert into rejected_lines by name
select
    * replace (
        case when contains(reason, '"') then tenant end as tenant,
        case when contains(reason, '"') then subject end as subject
    )
from new_rejects
union all by name
select
    read_id,
    error as reason
from new_reads
where error is not null;
