"""The MCP tools that write. Each answer says what really happened, since a model repeats it to the user."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field

from factfold.common.names import CONCLUSION
from factfold.common.values import compared, trimmed
from factfold.errors import ConfigError, NotVisibleError
from factfold.reader.records import Fact
from factfold.reader.store import FactStore

if TYPE_CHECKING:
    from factfold.serve.memory_writer import MemoryWriter

Subject = Annotated[str | int, Field(description="The user's id.")]
Wait = Annotated[bool, Field(description="Update the memory now, and answer when that is done.")]

_MOST_LISTED = 20
_AFTER_NEXT_RUN = "after the next run of the pipeline, which this server does not start unless you set `wait`"
_NO_FACT = (
    "No fact was kept: nothing lasting was found in these words. They are only logged as a message. "
    "If the user wants something in them kept, call again with `said_by: agent`."
)


def writing_tools(store: FactStore, writer: "MemoryWriter") -> list[Callable[..., Any]]:
    def remember(
        subject: Subject,
        text: Annotated[str, Field(min_length=1, description="One thing worth keeping.")],
        said_by: Annotated[
            Literal["agent", "user"],
            Field(
                description="`user` only if the text is their own words, copied exactly from their message."
            ),
        ] = "agent",
        replaces: Annotated[
            str | None,
            Field(description="The text or `fact_id` of your earlier conclusion that this corrects."),
        ] = None,
        episode: Annotated[str | None, Field(description="The conversation's id.")] = None,
        id: Annotated[str | None, Field(description="Repeat it when you retry, to count once.")] = None,
        wait: Wait = False,
    ) -> str:
        """Keep what the user said, or what you concluded. A conclusion is shown as your guess, never as theirs."""
        if not trimmed(text):
            raise ConfigError("The text is empty, so nothing was kept.")
        envelope: Any = {"episode": episode, "id": id, "wait": wait or writer.is_watched}
        try:
            if said_by == "agent":
                writer.conclude(subject, text, replaces=replaces, **envelope)
                if id and not writer.conclusions(subject).named(writer.masked(text)):
                    return "Nothing was kept: this id's conclusion has since been ended. Give a new id."
                return _concluded(store, subject, writer.masked(text)) if envelope["wait"] else _kept()
            if replaces is not None:
                raise ConfigError(
                    "Only a conclusion can replace another, so nothing was kept. See `correct`."
                )
            return _said(store, writer, subject, text, envelope)
        except NotVisibleError as error:
            return _unseen(error)

    def withdraw(
        subject: Subject,
        conclusion: Annotated[str, Field(min_length=1, description="Its text, or its `fact_id`.")],
        wait: Wait = False,
    ) -> str:
        """Take back something that you concluded earlier. What the user said is not touched."""
        wait = wait or writer.is_watched
        try:
            writer.withdraw(subject, conclusion, wait=wait)
        except NotVisibleError as error:
            return _unseen(error)
        return "Withdrawn." if wait else f"Withdrawn. It leaves the memory {_AFTER_NEXT_RUN}."

    def correct(
        subject: Subject,
        predicate: Annotated[str, Field(description="The kind of fact, such as lives_in.")],
        quote: Annotated[str, Field(min_length=1, description="The user's exact words that ask for this.")],
        value: Annotated[str | None, Field(description="The right value, or the one to remove.")] = None,
        action: Literal["pin", "remove", "undo"] = "pin",
        entity: Annotated[str | None, Field(description="Whose or which, if not the user's own.")] = None,
    ) -> str:
        """Set a fact right, or remove it, when the user asks. This overrules all evidence until it is undone."""
        reason = f"An agent reported that the user said: {quote}"
        summary = writer.correct(subject, predicate, value, action=action, entity=entity, reason=reason)
        return "Recorded, but not published yet." if summary["blocked"] else "Corrected."

    def forget(
        subject: Subject,
        fact_id: Annotated[str | None, Field(description="Only this fact, as `facts` lists it.")] = None,
        predicate: Annotated[
            str | None, Field(description="Only this kind of fact. With no `fact_id` either, everything.")
        ] = None,
        entity: Annotated[str | None, Field(description="Only that kind for this entity or context.")] = None,
        value: Annotated[str | None, Field(description="Only this value of that kind.")] = None,
        confirm: Annotated[
            bool, Field(description="True once the user has agreed to what would go.")
        ] = False,
    ) -> str:
        """Erase what is known about the user, when they ask. Without `confirm`, only tell what would go."""
        receipt = writer.forget(
            subject, fact_id=fact_id, predicate=predicate, entity=entity, value=value, dry_run=not confirm
        )
        what = f"{receipt.facts} fact(s) and {receipt.sentences} sentence(s), with their evidence"
        what = f"everything about the user: {what}" if receipt.scope == "subject" else what
        if confirm:
            return f"Erased {what}." + " A copy in another database is not erased yet." * bool(receipt.owed)
        listed = _listed(
            [_named(row["predicate"], row["entity"], row["object"]) for row in receipt.listed_facts]
        )
        return f"This would erase {what}, for good. If the user agrees, call again with `confirm`.{listed}"

    return [remember, withdraw, correct, forget]


def _kept() -> str:
    return f"Kept. It will be known {_AFTER_NEXT_RUN}."


def _unseen(error: NotVisibleError) -> str:
    # The reason may name another tenant's file.
    return f"Logged as {error.record_id}, but not known yet: the memory could not be updated. The operator can see why."


def _concluded(store: FactStore, subject: str | int, text: str) -> str:
    if any(compared(fact.object) == compared(text) for fact in store.facts(subject, CONCLUSION)):
        return "Kept. It is known now."
    return (
        "Logged, but not known: a correction or a request to forget keeps it out, or the version is pinned."
    )


def _said(store: FactStore, writer: "MemoryWriter", subject: str | int, text: str, envelope: Any) -> str:
    logged = writer.inbox.records("messages", subject) if envelope["id"] else []
    if earlier := [record for record in logged if record["id"] == trimmed(envelope["id"])]:
        if earlier[0].get("content") != writer.masked(text):
            raise ConfigError("Another message has this id, so nothing was kept. Give a new one.")
        writer.inbox.acknowledge(earlier[0], envelope)
        return "This was logged already, and counts once."
    before, started = store.facts(subject), datetime.now(UTC)
    writer.inbox.message(subject, "user", text, **envelope)
    if not envelope["wait"]:
        if not writer.may_give_facts(text):
            return _NO_FACT
        return f"Logged. What lasts in it will be known {_AFTER_NEXT_RUN}."
    after = store.facts(subject)
    known = [fact for fact in after if fact.last_supported_at >= started]
    ended = [fact for fact in before if fact.fact_id not in {fact.fact_id for fact in after}]
    parts = [
        f"{heading}{_facts(facts)}" for heading, facts in (("Known now:", known), ("Ended:", ended)) if facts
    ]
    return "\n".join(parts) or _NO_FACT


def _facts(facts: list[Fact]) -> str:
    return _listed([_named(fact.predicate, fact.entity, fact.object) for fact in facts])


def _named(predicate: str, entity: str | None, value: str) -> str:
    return " ".join(f"{predicate}{f' of {entity}' if entity else ''}: {value}".split())


def _listed(names: list[str]) -> str:
    more = [f"and {len(names) - _MOST_LISTED} more"] if len(names) > _MOST_LISTED else []
    return "".join(f"\n- {name}" for name in [*names[:_MOST_LISTED], *more])
