"""Asks an OpenAI-compatible endpoint for a message's claims."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from factfold.config.text import Llm, Term
from factfold.errors import ConfigError, MissingExtraError
from factfold.extract.claims import MAX_MESSAGE_LENGTH, Claim
from factfold.extract.llm_prompt import instructions, reply_schema
from factfold.extract.llm_replies import grounded_claims, is_valid_reply

if TYPE_CHECKING:
    from openai import OpenAI

_CHARACTERS_A_TOKEN = 4
# Calls in a row that fail for the endpoint's own reasons, each after its retries, before a run gives up.
_OUTAGE = 5


class _Outcome(NamedTuple):
    reply: str | None = None
    failure: str | None = None
    # 0 if the endpoint works, whatever it made of this text.
    outage_weight: int = 0


class LlmExtractor:
    """Only `ask` needs a key, a network or the `openai` package."""

    def __init__(self, settings: Llm, terms: Mapping[str, Term]) -> None:
        self._settings = settings
        self._terms = terms
        self._model = settings.model or os.environ.get("FACTFOLD_LLM_MODEL", "").strip()
        if not self._model:
            raise ConfigError("`extract: llm` needs a model. Set `llm.model` or FACTFOLD_LLM_MODEL.")
        self._instructions = instructions(terms, settings.allow_new_predicates)
        self._schema = reply_schema(terms, settings.allow_new_predicates)
        asked = json.dumps([self._instructions, self._schema, self._model])
        self.prompt_key = hashlib.sha256(asked.encode()).hexdigest()[:16]
        self._fixed_length = len(asked)

    def estimate_tokens(self, text: str) -> int:
        """Roughly how many input tokens the call for this text takes."""
        return (self._fixed_length + len(_as_data(text).encode())) // _CHARACTERS_A_TOKEN

    def ask(self, texts: Sequence[str]) -> Iterator[tuple[int, str | None, str | None]]:
        """As each call ends: the text's index, and either a complete, valid reply or why there is none.

        Texts past `max_calls`, or left when the endpoint is plainly down, are not yielded.
        """
        if not texts or not self._settings.max_calls:
            return
        waiting = islice(enumerate(texts), self._settings.max_calls)
        running: dict[Future[_Outcome], int] = {}
        outage = 0
        with self._client() as client, ThreadPoolExecutor(self._settings.concurrency) as pool:
            while True:
                if outage < _OUTAGE:
                    for index, text in islice(waiting, self._settings.concurrency - len(running)):
                        running[pool.submit(self._call, client, text)] = index
                if not running:
                    return
                for call in wait(running, return_when=FIRST_COMPLETED).done:
                    reply, failure, weight = call.result()
                    outage = outage + weight if weight else 0
                    yield running.pop(call), reply, failure

    def claims(self, text: str, reply: str) -> tuple[list[Claim], int]:
        """The reply's claims that the text bears out, and how many others it has."""
        return grounded_claims(
            text[:MAX_MESSAGE_LENGTH], reply, self._terms, self._settings.allow_new_predicates
        )

    def _client(self) -> "OpenAI":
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
            api_key=os.environ.get("OPENAI_API_KEY", "").strip() or "none",
            timeout=self._settings.timeout_seconds,
            max_retries=self._settings.retries,
        )

    def _call(self, client: "OpenAI", text: str) -> _Outcome:
        """An error's own message is never passed on: a server may quote the user's text in it."""
        import openai

        try:
            response = client.chat.completions.with_raw_response.create(
                model=self._model,
                messages=[
                    {"role": "system", "content": self._instructions},
                    {"role": "user", "content": _as_data(text)},
                ],
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": "claims", "strict": True, "schema": self._schema},
                },
                max_completion_tokens=self._settings.max_reply_tokens,
            )
        except openai.APITimeoutError:
            return _Outcome(failure="no reply within `llm.timeout_seconds`", outage_weight=1)
        except openai.APIConnectionError:
            return _Outcome(failure="cannot connect to the endpoint", outage_weight=1)
        except openai.APIStatusError as error:
            return _refusal(error.status_code)
        return _completion(response.text)


def _as_data(text: str) -> str:
    return json.dumps({"message": text[:MAX_MESSAGE_LENGTH]}, ensure_ascii=False)


def _refusal(status: int) -> _Outcome:
    if status in (401, 403):
        return _Outcome(None, f"HTTP {status}: the endpoint refused OPENAI_API_KEY", _OUTAGE)
    if status == 404:
        return _Outcome(None, "HTTP 404: the endpoint knows no such model or path", _OUTAGE)
    if status == 429:
        return _Outcome(None, "HTTP 429: rate limit or quota reached", 1)
    return _Outcome(None, f"HTTP {status}", int(status >= 500))


def _completion(body: str) -> _Outcome:
    try:
        choice = json.loads(body)["choices"][0]
        reply, ending = choice["message"]["content"], choice.get("finish_reason")
    except (ValueError, LookupError, TypeError):
        return _Outcome(failure="the response is not a chat completion", outage_weight=1)
    if ending == "length":
        return _Outcome(failure="the reply was cut off; raise `llm.max_reply_tokens`")
    if ending == "content_filter" or not isinstance(reply, str):
        return _Outcome(failure="the model declined to answer")
    if not is_valid_reply(reply):
        return _Outcome(failure="the reply is not JSON of the schema that was asked for")
    return _Outcome(reply)
