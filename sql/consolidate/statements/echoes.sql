-- One row for each of `echo_exclusions`.
select * exclude (kind, reason) from echo_exclusions
