"""Who may ask what: tokens, tenants, and the checks that protect a server without a token."""

import hmac
import os
from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from ipaddress import ip_address
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, HTTPException, Query, Request
from starlette.datastructures import Headers

from factfold.common.names import DEFAULT_TENANT
from factfold.common.values import trimmed
from factfold.config.serving import Grant
from factfold.errors import ConfigError
from factfold.reader.store import FactStore
from factfold.serve.http.service import Service
from factfold.serve.memory_writer import MemoryWriter

TOKEN_VARIABLE = "FACTFOLD_TOKEN"

Tokens = Mapping[bytes, Grant]


def tokens_of(service: Service) -> Tokens:
    grants = service.config.serve.tokens if service.config else {}
    if TOKEN_VARIABLE in os.environ:
        grants = {TOKEN_VARIABLE: Grant(), **grants}
    tokens: dict[bytes, Grant] = {}
    for variable, grant in grants.items():
        # An empty token is most likely a secret that failed to load, and must not leave the server open.
        if not (token := os.fsencode(os.environ.get(variable, "").strip())):
            raise ConfigError(
                f"The environment variable {variable} must hold a token, and is empty or unset."
            )
        if tokens.setdefault(token, grant) != grant:
            raise ConfigError(f"{variable} holds the same token as another variable, with other rights.")
    return tokens


def grant_for(headers: Headers, tokens: Tokens) -> Grant:
    if not tokens:
        return Grant()
    scheme, _, given = headers.get("authorization", "").partition(" ")
    for token, grant in tokens.items():
        if hmac.compare_digest(given.strip().encode("latin-1"), token) and scheme.lower() == "bearer":
            return grant
    if scheme.lower() == "bearer" and given.strip():
        challenge = {"WWW-Authenticate": 'Bearer error="invalid_token"'}
        raise HTTPException(
            401, "The token is wrong. Check it, or ask the operator for a new one.", challenge
        )
    missing = 'No token was sent. Send one in the header "Authorization: Bearer TOKEN".'
    raise HTTPException(401, missing, {"WWW-Authenticate": "Bearer"})


def check_query(request: Request, known: Collection[str]) -> None:
    """A misspelt argument that was passed over could widen an erasure."""
    for name in request.query_params:
        if name not in known:
            takes = ", ".join(known) + ("; all else goes in the body" if request.method == "POST" else "")
            raise HTTPException(
                422, f"There is no argument {name!r} in this route's query. It takes {takes}."
            )
        if len(request.query_params.getlist(name)) > 1:
            raise HTTPException(422, f"The argument {name!r} is given twice.")


async def only_known_arguments(request: Request) -> None:
    operation = request.app.openapi()["paths"][request.scope["route"].path][request.method.lower()]
    known = [each["name"] for each in operation.get("parameters", ()) if each["in"] == "query"]
    check_query(request, dict.fromkeys(known))


def check_is_local(headers: Headers, *, is_page: bool) -> None:
    """Without a token, any web page that the user has open could otherwise reach the server."""
    host = headers.get("host", "")
    try:
        name = urlsplit(f"//{host}").hostname or ""
    except ValueError:
        name = ""
    if not is_loopback(name):
        raise HTTPException(403, f"Without {TOKEN_VARIABLE}, the server answers only as localhost.")
    is_foreign = headers.get("origin", f"http://{host}") != f"http://{host}"
    if is_foreign or not (is_page or headers.get("sec-fetch-site", "none") in ("none", "same-origin")):
        raise HTTPException(403, f"Without {TOKEN_VARIABLE}, the server refuses requests from other origins.")


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


@dataclass(frozen=True)
class Caller:
    service: Service
    grant: Grant
    # From the query. A body may name one too.
    named_tenant: str | None

    @property
    def tenant(self) -> str:
        return self._allowed(self.named_tenant)

    @property
    def reader(self) -> FactStore:
        return self.service.reader(self.tenant)

    def writer(self, tenant: object = None) -> MemoryWriter:
        if self.grant.access != "write":
            raise HTTPException(403, "This token may only read. Writing needs another.")
        return self.service.writer(self.also_naming(tenant).tenant)

    def also_naming(self, tenant: object) -> "Caller":
        """The same caller, once the body's tenant is known."""
        named = {trimmed(tenant), trimmed(self.named_tenant)} - {""}
        if len(named) > 1:
            raise ConfigError("The query and the body name different tenants.")
        return replace(self, named_tenant=min(named, default=None))

    def may_see(self, reasons: Sequence[str]) -> list[str]:
        """The reasons as this caller is told them. One may name another tenant's file or value."""
        return [reason if self.grant.tenant is None else "The operator can see why." for reason in reasons]

    def check_sees_store(self) -> None:
        if self.grant.tenant is not None:
            raise HTTPException(403, "This is about the whole store, and the token is for one tenant.")

    def _allowed(self, named: str | None) -> str:
        tenant = trimmed(named) or self.grant.tenant or DEFAULT_TENANT
        if self.grant.tenant not in (None, tenant):
            raise HTTPException(403, "This token is for another tenant.")
        return tenant


async def caller_of(
    request: Request,
    tenant: Annotated[str | None, Query(description="By default the token's, or `default`.")] = None,
) -> Caller:
    return Caller(request.app.state.service, request.state.grant, tenant)


async def _in_turn(request: Request) -> AsyncIterator[None]:
    async with request.app.state.turns:
        yield


Calling = Annotated[Caller, Depends(caller_of)]
# For a route that waits for the store's lock. During a long run, these would otherwise take every thread.
IN_TURN = [Depends(_in_turn)]
