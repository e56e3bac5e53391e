"""Says where a sink lies, and what went wrong there, without its secrets."""

import re

from factfold.config.serving import Sink

_PASSWORD = re.compile(r"://[^:/]*:(.+)@|password=([^&\s]+)")
# Of a PostgreSQL address's settings, only these choose the database.
_PLACE_SETTING = re.compile(r"(?:^|[?&\s])((?:host|hostaddr|port|dbname|service)=[^&\s]+)")
# libpq adds a question on a line of its own, and ADBC a line with a stray full stop.
_FILLER = re.compile(r"\n\t[^\n]*\?|(?<=\n)\.(?= )")


def address_of(sink: Sink) -> str:
    """Gives a text that changes when the sink moves, and not with its user, password or options."""
    if sink.url is None:
        return f"{sink.path} ({sink.collection})" if sink.type == "qdrant" else str(sink.path)
    url = sink.url.get_secret_value()
    server = url.partition("://")[2].rpartition("@")[2].partition("?")[0].rstrip("/")
    place = " ".join(filter(None, [server, *_PLACE_SETTING.findall(_PASSWORD.sub("", url))]))
    inner = {"postgres": sink.table, "qdrant": sink.collection, "neo4j": sink.database}[sink.type]
    return f"{sink.type}://{place}" + (f" ({inner})" if inner else "")


def without_secrets(error: Exception, sink: Sink) -> str:
    secrets = [secret.get_secret_value() for secret in (sink.password, sink.api_key) if secret]
    if sink.url and (match := _PASSWORD.search(sink.url.get_secret_value())):
        secrets.append(match[1] or match[2])
    message = " ".join(_FILLER.sub("", str(error)).split()) or type(error).__name__
    for secret in secrets:
        message = message.replace(secret, "***")
    return message.rstrip(".?! ")
