-- How an erasure finds again what it keeps out. `store/erased.py` does the same in Python.

-- It holds an erased value's place in its ballot, and is never a fact.
create or replace temp macro is_stand_in(value) as starts_with(value, '[erased:');
