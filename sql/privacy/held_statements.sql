-- One row for each statement as it was made, with the entity and value of the fact that it is about. `name` is the
-- entity as it was said.
-- variables: secret
select distinct
    made.* exclude (read_id, line, topics) replace (
        coalesce(owned.entity, made.entity) as entity,
        coalesce(owned.spelling, made.spelling) as spelling,
        coalesce(owned.value, made.value) as value
    ),
    made.entity as name,
    owned.role,
    request_id_of($secret, made.tenant, made.subject, made.episode, made.occurred_at, made.place) as request_id,
    owned.statement_key is not null as is_owned,
    fact_id_of(
        coalesce(rules.is_sensitive, false), made.tenant, made.subject, owned.entity, made.predicate, owned.value
    ) as fact_id
from made_statements as made
left join owned_statements as owned using (tenant, subject, statement_key)
left join rules on made.predicate = rules.predicate
