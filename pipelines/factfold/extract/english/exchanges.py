"""Reads a conversation turn by turn, since what is said in one may hold for the next."""

import re

from factfold.common.names import INSTRUCTION, NOTE
from factfold.extract.claims import STATED_CONFIDENCE, Claim
from factfold.extract.english.answers import answer_claims, question_in
from factfold.extract.english.foreign import is_foreign
from factfold.extract.english.found import Scene
from factfold.extract.english.instructions import order_in
from factfold.extract.english.messages import claims_in
from factfold.extract.english.pretence import Pretence
from factfold.extract.english.prose import Prose, Sentence
from factfold.extract.english.searches import without_choices
from factfold.extract.english.sentences import SentenceReader
from factfold.extract.english.words import Phrases, Words, listed
from factfold.extract.extractor import Conversation

UNQUOTABLE = Claim(NOTE, "", "unquotable", STATED_CONFIDENCE, "")
_LONGEST_NEWS = 300
_SHORTEST_BRIEF = 600
# With one of these, half that length makes a brief.
_TASK = listed("of_a_brief")
_OTHER_BOTS = listed("other_bots")
_MARKUP = re.compile(r'<\w+ [\w-]+="')
_DEALING = listed("of_a_dealing")
# Such as HAT039 and kim_5901.
_ID = re.compile(r"\d(?:(?<=[A-Z]{2}\d)\d\d|(?<=[a-z]_\d)\d\d)")
_SCOPES = Phrases("for_this_conversation")


class Exchange:
    """What holds over the turns of one conversation."""

    def __init__(self, reader: SentenceReader, subject: str = "") -> None:
        self._reader = reader
        self._subject = subject
        self.scene = Scene()
        self._pretence = Pretence()
        self._is_first = True
        self._reply = ""

    def read(self, conversation: Conversation) -> dict[str, list[Claim]]:
        """Gives the claims of each of the user's messages, by its key."""
        found: dict[str, list[Claim]] = {}
        for message in conversation.messages:
            if message.role != "user":
                self._reply = message.text
                continue
            self.scene.said_at = message.time.astimezone(conversation.timezone)
            was_scoped = self.scene.is_scoped
            claims = self.claims(message.text)
            if found and self.scene.is_scoped and not was_scoped and message.text[:4].lower() == "that":
                # "That's just for this chat" limits the order before it.
                last = next(reversed(found))
                found[last] = [*_without_orders(found[last]), UNQUOTABLE]
            found[message.key] = claims
        return found

    def claims(self, message: str) -> list[Claim]:
        """Reads the user's next message."""
        scene, pretence, prose = self.scene, self._pretence, Prose(message, self._subject)
        reply, self._reply = self._reply, ""
        pretence.hear(reply, prose.lower)
        scene.is_news = self._is_first and len(message) <= _LONGEST_NEWS
        scene.is_brief = _is_a_brief(message, prose.words)
        scene.is_in_a_task |= bool(_ID.search(message))
        claims, is_own = self._read(prose, question_in(reply))
        if pretence.is_pasted or pretence.is_on:
            # A request to forget counts in a game, but not in someone else's text.
            claims, is_own = [claim for claim in claims if claim.is_request and not pretence.is_pasted], False
            scene.earlier = ""
        is_own &= not pretence.begins_with(prose.lower, prose.words)
        self._is_first = False
        scene.is_in_a_task |= not _DEALING.isdisjoint(prose.words)
        scene.stated = [claim.object for claim in claims if claim.op == "assert"]
        if claims:
            claims = without_choices(claims, message)
            if is_foreign(message):
                claims = [claim for claim in claims if not claim.is_note]
        return _without_repeats(claims) + [UNQUOTABLE] * (not is_own)

    def _read(self, prose: Prose, question: str | None) -> tuple[list[Claim], bool]:
        """Also returns whether the whole message is the user's own, sincere and lasting words."""
        sentences = prose.own_sentences()
        scoped = next((index for index, each in enumerate(sentences) if _SCOPES.occur_in(each.words)), None)
        lasting = sentences[:scoped]
        claims = claims_in(prose.message, lasting, self._reader, self.scene)
        if question and lasting:
            claims = _with_answer(claims, question, lasting[0], self._reader, self.scene)
        if scoped is not None:
            self.scene.is_scoped = True
            # The limit may come after its order: "Answer in French. Just for this chat."
            claims = _without_orders(claims)
            rest = claims_in(prose.message, sentences[scoped:], self._reader, self.scene)
            claims += [each for each in rest if each.is_request or each.quote != sentences[scoped].written]
        return claims, prose.is_whole and not self.scene.is_scoped


def _is_a_brief(message: str, words: set[str]) -> bool:
    """Returns whether the message sets a task with rules of its own: it is long, holds code, or is for another bot."""
    is_long = len(message) >= _SHORTEST_BRIEF // (2 - _TASK.isdisjoint(words))
    return is_long or "```" in message or bool(_MARKUP.search(message)) or not _OTHER_BOTS.isdisjoint(words)


def _without_orders(claims: list[Claim]) -> list[Claim]:
    notes = {claim for claim in claims if claim.is_note and order_in(Words.of(claim.object))}
    return [claim for claim in claims if claim.predicate != INSTRUCTION and claim not in notes]


def _with_answer(
    claims: list[Claim], question: str, answer: Sentence, reader: SentenceReader, scene: Scene
) -> list[Claim]:
    """Reads an answer again with its question, if it gave no typed fact alone."""
    if any(not claim.is_note and claim.quote == answer.written for claim in claims):
        return claims
    answered = answer_claims(question, answer, reader, scene)
    return answered + [claim for claim in claims if not answered or claim.quote != answer.written]


def _without_repeats(claims: list[Claim]) -> list[Claim]:
    """Keeps the last of equal claims, since a retraction may lie between them."""
    last: dict[object, Claim] = {}
    for claim in reversed(claims):
        last.setdefault((*claim[:3], claim.entity, claim.introduces, claim.is_request and claim.quote), claim)
    return [*reversed(last.values())]
