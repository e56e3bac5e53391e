-- An id with its tenant, as one text. Such texts sort before every keyed hash, and within a tenant by their ids.
create or replace temp macro id_node(tenant, id) as concat(' ', length(tenant), ' ', tenant, id);
