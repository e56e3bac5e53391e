"""One request to an OpenAI-compatible endpoint, and what came of it."""

import json
import os
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from pydantic import BaseModel, ValidationError

from factfold.config.text import Llm
from factfold.errors import ConfigError, MissingExtraError

if TYPE_CHECKING:
    from openai import OpenAI

_BYTES_A_TOKEN = 4
_MAX_REASON_LENGTH = 400
_PASSING_STATUSES = (408, 409, 429)
# OpenRouter and vLLM end a reply so when the server behind them fails.
_PASSING_ENDINGS = ("error", "abort")
_BROKE_OFF = "the reply broke off with an error"
# The field's name as an error gives it: in quotes, or before a colon.
_NAMES_STORE = re.compile(r"""["'`]store\\?["'`]|\bstore: |: store\b""")
# The codes with which Azure and OpenAI turn a prompt down.
_FILTERED = re.compile(r'"(?:content_filter|content_policy_violation|ResponsibleAIPolicyViolation)"')
_FILTER = "the provider's content filter"


class Task(NamedTuple):
    """One kind of call: what the model is told, and the shape of its reply."""

    name: str
    instructions: str
    schema: Mapping[str, Any]
    reply: type[BaseModel]
    # An input with no one's words. If it fails too, no user is at fault, and the provider's reason is safe to show.
    probe: str


class Outcome(NamedTuple):
    """A `refused` call failed for what it held, and an `outage` passes. A `rejected` call may be any call's fate."""

    kind: Literal["answered", "refused", "rejected", "outage"]
    failure: str = ""
    # An instance of the task's `reply`, where the call was answered.
    reply: Any = None
    # The provider's own words, which may quote what was sent.
    reason: str = ""
    input_tokens: int = 0
    output_tokens: int = 0


class Endpoint:
    """Only `connect` needs an address or the `openai` package."""

    def __init__(self, settings: Llm, model: str) -> None:
        self._settings = settings
        self._model = model
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        # Some providers keep every request unless told not to. Others have no such field, and turn it down.
        self._knows_store = True

    def estimate_tokens(self, task: Task, content: str) -> int:
        """Roughly how many input tokens a call takes. Hosted providers charge for the schema too."""
        return _tokens(
            task.instructions + json.dumps(self._fields(task).get("response_format", "")) + content
        )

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

    def send(self, client: "OpenAI", task: Task, content: str) -> Outcome:
        """The client asks again after a passing HTTP error, and this does after a reply that broke off."""
        outcome = self._attempt(client, task, content)
        for _ in range(self._settings.retries):
            if outcome.failure != _BROKE_OFF:
                break
            again = self._attempt(client, task, content)
            outcome = again._replace(
                input_tokens=outcome.input_tokens + again.input_tokens,
                output_tokens=outcome.output_tokens + again.output_tokens,
            )
        return outcome

    def _attempt(self, client: "OpenAI", task: Task, content: str) -> Outcome:
        import openai

        tells_not_to_store = self._knows_store
        try:
            response = client.chat.completions.with_raw_response.create(
                model=self._model,
                messages=[
                    {"role": "system", "content": task.instructions},
                    {"role": "user", "content": content},
                ],
                extra_body=self._fields(task),
            )
        except openai.APITimeoutError:
            return Outcome("outage", "no reply within `llm.timeout_seconds`")
        except openai.APIConnectionError:
            return Outcome("outage", "cannot connect to the endpoint")
        except openai.APIStatusError as error:
            if (
                tells_not_to_store
                and error.status_code in (400, 422)
                and _NAMES_STORE.search(error.response.text)
            ):
                self._knows_store = False
                return self._attempt(client, task, content)
            return self._error(error.status_code, error.response.text)
        try:
            return _completion(json.loads(response.text), task, self.estimate_tokens(task, content))
        except (ValueError, LookupError, TypeError, AttributeError):
            return Outcome("outage", "the response is not a chat completion")

    def _fields(self, task: Task) -> dict[str, Any]:
        schema = {"name": task.name, "strict": True, "schema": task.schema}
        fields = {
            "response_format": {"type": "json_schema", "json_schema": schema},
            self._settings.reply_limit_field: self._settings.max_reply_tokens,
            "temperature": self._settings.temperature,
            "store": False if self._knows_store else None,
            **self._settings.extra_body,
        }
        return {name: value for name, value in fields.items() if value is not None}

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


def _parsed(reply: str, task: Task) -> BaseModel | None:
    """None unless the reply has the shape asked for. Without a schema, models put thoughts or a fence around it."""
    answer = reply if reply.lstrip().startswith("{") else reply.rpartition("</think>")[2]
    try:
        return task.reply.model_validate_json(answer[answer.find("{") : answer.rfind("}") + 1])
    except ValidationError:
        return None


def _completion(body: dict[str, Any], task: Task, estimate: int) -> Outcome:
    choice = body["choices"][0]
    message, ending = choice.get("message") or {}, choice.get("finish_reason")
    reply = message.get("content")
    if isinstance(reply, list):
        # Mistral's reasoning models answer in parts.
        reply = "".join(part["text"] for part in reply if part["type"] == "text")
    if ending in _PASSING_ENDINGS:
        outcome = Outcome("outage", _BROKE_OFF)
    elif ending == "length":
        outcome = Outcome("rejected", "the reply was cut off; raise `llm.max_reply_tokens`")
    elif str(ending).startswith("content_filter"):
        outcome = Outcome("refused", _FILTER)
    elif ending == "refusal" or message.get("refusal"):
        outcome = Outcome("refused", "the model declined to answer")
    elif (parsed := _parsed(reply or "", task)) is None:
        outcome = Outcome("rejected", "the reply is not JSON of the schema that was asked for")
    else:
        outcome = Outcome("answered", reply=parsed)
    usage = body.get("usage") or {}
    read = int(usage.get("prompt_tokens") or estimate)
    written = int(usage.get("completion_tokens") or _tokens(reply or ""))
    # Only the total has the reasoning tokens, with some providers.
    written = max(written, int(usage.get("total_tokens") or 0) - read)
    return outcome._replace(input_tokens=read, output_tokens=written)
