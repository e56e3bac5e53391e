-- The statements that remove a connection's temporary tables, views and variables.
select 'drop table temp."' || table_name || '"' as statement
from duckdb_tables()
where temporary
union all
select 'drop view temp."' || view_name || '"' as statement
from duckdb_views()
where temporary and not internal
union all
select 'reset variable "' || name || '"' as statement
from duckdb_variables()
