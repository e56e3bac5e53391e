"""One request to an OpenAI-compatible endpoint, and what came of it."""

import json
import os
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from factfold.config.text import Llm, Term
from factfold.errors import ConfigError, MissingExtraError
from factfold.extract.llm.prompt import instructions, reply_schema
from factfold.extract.llm.replies import Proposal, proposals_in

if TYPE_CHECKING:
    from openai import OpenAI

_BYTES_A_TOKEN = 4
_MAX_REASON_LENGTH = 400
_PASSING_STATUSES = (408, 409, 429)
# The codes with which Azure and OpenAI turn a prompt down.
_FILTERED = re.compile(r'"(?:content_filter|content_policy_violation|ResponsibleAIPolicyViolation)"')
_FILTER = "the provider's content filter"


class Outcome(NamedTuple):
    """A `refused` call failed for what it held, and an `outage` passes. A `rejected` call may be any call's fate."""

    kind: Literal["answered", "refused", "rejected", "outage"]
    failure: str = ""
    proposals: tuple[Proposal, ...] = ()
    # The provider's own words, which may quote what was sent.
    reason: str = ""
    input_tokens: int = 0
    output_tokens: int = 0


class Endpoint:
    """Only `connect` needs an address or the `openai` package."""

    def __init__(self, settings: Llm, terms: Mapping[str, Term], model: str) -> None:
        self._settings = settings
        self._model = model
        self._instructions = instructions(terms, settings)
        schema = {"name": "claims", "strict": True, "schema": reply_schema(terms, settings)}
        fields = {
            "response_format": {"type": "json_schema", "json_schema": schema},
            settings.reply_limit_field: settings.max_reply_tokens,
            "temperature": settings.temperature,
            **settings.extra_body,
        }
        self._fields = {name: value for name, value in fields.items() if value is not None}
        self._fixed_tokens = _tokens(self._instructions + json.dumps(self._fields.get("response_format", "")))
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()

    def estimate_tokens(self, content: str) -> int:
        """Roughly how many input tokens a call takes. Hosted providers charge for the schema too."""
        return self._fixed_tokens + _tokens(content)

    def connect(self) -> "OpenAI":
        base_url = self._settings.base_url or os.environ.get("OPENAI_BASE_URL", "").strip()
        if not base_url.startswith(("http://", "https://")):
            raise ConfigError(
                "`extract: llm` sends messages to an endpoint, and has no default one. "
                "Set `llm.base_url` or OPENAI_BASE_URL to an http:// or https:// address."
            )
        try:
            from openai import OpenAI
        except ImportError:
            raise MissingExtraError("`extract: llm`", "llm") from None
        return OpenAI(
            base_url=base_url,
            # The client insists on a key, and local servers want none.
            api_key=self._key or "none",
            timeout=self._settings.timeout_seconds,
            max_retries=self._settings.retries,
        )

    def send(self, client: "OpenAI", content: str) -> Outcome:
        import openai

        try:
            response = client.chat.completions.with_raw_response.create(
                model=self._model,
                messages=[
                    {"role": "system", "content": self._instructions},
                    {"role": "user", "content": content},
                ],
                extra_body=self._fields,
            )
        except openai.APITimeoutError:
            return Outcome("outage", "no reply within `llm.timeout_seconds`")
        except openai.APIConnectionError:
            return Outcome("outage", "cannot connect to the endpoint")
        except openai.APIStatusError as error:
            return self._error(error.status_code, error.response.text)
        try:
            return _completion(json.loads(response.text), self.estimate_tokens(content))
        except (ValueError, LookupError, TypeError, AttributeError):
            return Outcome("outage", "the response is not a chat completion")

    def _error(self, status: int, body: str) -> Outcome:
        if status >= 500 or status in _PASSING_STATUSES:
            return Outcome("outage", f"HTTP {status}" + ": rate limit or quota reached" * (status == 429))
        reason = _message_in(body).replace(self._key, "[SECRET]") if self._key else _message_in(body)
        shown = "".join(filter(str.isprintable, " ".join(reason.split())))
        outcome = Outcome("rejected", f"HTTP {status}", reason=shown[:_MAX_REASON_LENGTH])
        return outcome._replace(kind="refused", failure=_FILTER) if _FILTERED.search(body) else outcome


def _tokens(text: str) -> int:
    return len(text.encode()) // _BYTES_A_TOKEN


def _message_in(body: str) -> str:
    """Where OpenAI puts it. Any other shape is shown whole."""
    try:
        return str(json.loads(body)["error"]["message"])
    except (ValueError, LookupError, TypeError):
        return body


def _completion(body: dict[str, Any], estimate: int) -> Outcome:
    choice = body["choices"][0]
    message, ending = choice.get("message") or {}, choice.get("finish_reason")
    reply = message.get("content")
    if isinstance(reply, list):
        # Mistral's reasoning models answer in parts.
        reply = "".join(part["text"] for part in reply if part["type"] == "text")
    if ending == "length":
        outcome = Outcome("rejected", "the reply was cut off; raise `llm.max_reply_tokens`")
    elif str(ending).startswith("content_filter"):
        outcome = Outcome("refused", _FILTER)
    elif ending == "refusal" or message.get("refusal"):
        outcome = Outcome("refused", "the model declined to answer")
    elif (proposals := proposals_in(reply or "")) is None:
        outcome = Outcome("rejected", "the reply is not JSON of the schema that was asked for")
    else:
        outcome = Outcome("answered", proposals=proposals)
    usage = body.get("usage") or {}
    read = int(usage.get("prompt_tokens") or estimate)
    written = int(usage.get("completion_tokens") or _tokens(reply or ""))
    # Only the total has the reasoning tokens, with some providers.
    written = max(written, int(usage.get("total_tokens") or 0) - read)
    return outcome._replace(input_tokens=read, output_tokens=written)
