-- What the whole store has read. It lives in shard 0. A row of `events` counts once its read is here.

create table files (
    file_id integer,
    source varchar,
    path varchar,
    -- Finds the file again when an erasure has taken a name out of `path`.
    path_key varchar,
    size bigint,
    stamp varchar,
    digest varchar,
    mapping varchar,
    field_paths varchar[],
    amount_paths varchar[] default [],
    next_line bigint,
    -- Other content stands at this path now.
    is_replaced boolean,
    is_dropped boolean
);

create table reads (
    read_id integer,
    file_id integer,
    run_id integer,
    records bigint,
    first_at timestamptz,
    last_at timestamptz,
    -- The read's rows from this line on no longer count. Null keeps them all.
    kept_below bigint,
    -- Its rejects passed the check, or a person accepted them.
    is_checked boolean,
    -- How many records had each field that rules read. A null `path` stands for the subject.
    coverage struct(path varchar, records bigint, filled bigint)[]
);

-- `line` is null where the whole file could not be read. A reason that quotes a field has its subject beside
-- it, so that an erasure finds it.
create table rejected_lines (
    read_id integer, line bigint, reason varchar, tenant varchar, subject varchar
);

-- Stored rows that an edit of their source concerns. One that `is_removed` waits for its shard to delete it. Any
-- other is missing from the new content, and waits for an operator to keep or drop it.
create table edited_rows (read_id integer, line bigint, place integer, occurred_at timestamptz, is_removed boolean);

create view rejects as
select
    files.source,
    files.path as file,
    rejected_lines.line,
    rejected_lines.reason
from rejected_lines
inner join reads on rejected_lines.read_id = reads.read_id
inner join files on reads.file_id = files.file_id;
