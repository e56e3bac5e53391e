-- How a verdict names the two sides of its pair.

-- Tells apart the claims of one message.
create or replace temp macro later_key_of(entity, predicate, object, op) as
md5(to_json([entity, predicate, object, op]));

create or replace temp macro earlier_key_of(occurred_at, entity, predicate, object) as
md5(to_json([epoch_us(occurred_at)::varchar, entity, predicate, object]));
