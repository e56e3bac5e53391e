-- As they stand in a store without a key. `store.encryption` replaces those that do nothing in one with a key.

create or replace temp macro sealed(text, tenant, subject) as text;

create or replace temp macro opened(text, tenant, subject) as text;

create or replace temp macro blinded(text) as text;

create or replace temp macro sealed_if(is_sensitive, text, tenant, subject) as
case when is_sensitive then sealed(text, tenant, subject) else text end;

create or replace temp macro blinded_if(is_sensitive, text) as
case when is_sensitive then blinded(text) else text end;

create or replace temp macro opened_if(is_sensitive, text, tenant, subject) as
case when is_sensitive then opened(text, tenant, subject) else text end;

create or replace temp macro fact_id_of(is_sensitive, tenant, subject, entity, predicate, value) as
blinded_if(is_sensitive, plain_fact_id(tenant, subject, entity, predicate, value));

-- Hashes with a key that the store once had, which is given sealed.
create or replace temp macro blinded_with(wrapped, text) as text;
