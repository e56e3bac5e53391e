select * exclude (value, valid_to, is_sensitive)
from stored_holdings
where valid_to is null
