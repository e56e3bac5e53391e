"""Gathers the claims of a message's sentences, with the requests to forget among them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from factfold.common.names import NOTE
from factfold.extract.claims import BESIDE, LAST_SAID, LAST_TURN, NEXT_TURN, STATED_CONFIDENCE, Claim
from factfold.extract.english.found import Scene
from factfold.extract.english.prose import Sentence
from factfold.extract.english.requests import Request, is_request_to_remember, request_in, topic_in
from factfold.extract.english.sentences import SentenceReader
from factfold.extract.english.topics import naming, search_words
from factfold.extract.english.words import Words, listed

_CHANGEABLE = listed("changeable")
_PAUSES = (",", ":", ";", "-", "\u2013", "\u2014", "but")
# "Forget my son's allergy" mentions the son, and does not ask to forget him.
_IN_PASSING = ("has_family", "has_pet", "has_contact", "works_with", "is_a", NOTE)
_AHEAD = re.compile(r"\b(?:something|next|follow\w+|about to|going to|gonna|will)\b|:$")
_TOLD = re.compile(r"\bi (?:just |last )(?:said|told|shared|mentioned)\b")
_ANNOUNCING = re.compile(r"\b(?:tell you|share|say|ask you) something\b")
_BEHIND = re.compile(r"\b(?:that|it|above|last|previous|said|told)\b")
# A request with more words than this before or after it has a statement beside it.
_FEWEST_BESIDE = 2
# "Thought so." is not what a later "it" points to.
_LONGEST_ASIDE = 3


def claims_in(
    message: str, sentences: Sequence[Sentence], reader: SentenceReader, scene: Scene
) -> list[Claim]:
    """Gives the claims in their order. A request covers a statement and does not drop it, so it can be dismissed."""
    claims: list[Claim] = []
    for index, sentence in enumerate(sentences):
        text, quote = sentence.words, sentence.written
        request = request_in(text)
        recalled = (
            _recalled(sentences[max(index - 1, 0) : index + 1])
            if request and request.scope == BESIDE
            else None
        )
        if (
            request
            and request.is_doubtful
            and not (recalled or _is_free_of_tasks(sentences[:index], claims, scene))
        ):
            request = None
        if not request:
            found = reader.claims(text, quote, scene)
            if found and is_request_to_remember(text):
                claims.append(Claim(NOTE, quote, "remember", STATED_CONFIDENCE, quote))
            claims += found
        elif recalled:
            claims += _requests_by_name(*recalled, reader)
        elif request.scope == BESIDE:
            claims += _stated_beside(sentence, request, reader, scene)
            claims += _requests_beside(message, sentences, index, request, scene)
        elif request.scope:
            claims.append(Claim(NOTE, request.scope, "forget", STATED_CONFIDENCE, quote))
        else:
            claims += _requests_by_name(sentence, request, reader)
            # "Forget my old address, I live in Lyon now" also states something.
            claims += [
                each for each in _stated_beside(sentence, request, reader, scene) if each.predicate != NOTE
            ]
        if len(text.words) > _LONGEST_ASIDE:
            scene.earlier = "" if request else quote
    if any(claim.is_request for claim in claims):
        scene.earlier = ""
    return claims


def _recalled(sentences: Sequence[Sentence]) -> tuple[Sentence, Request] | None:
    return next(((each, topic) for each in sentences if (topic := topic_in(each.words))), None)


def _is_free_of_tasks(before: Sequence[Sentence], claims: list[Claim], scene: Scene) -> bool:
    """Returns whether the last thing said was about the user, or nothing was said at all."""
    if claims or any(map(_says_something, before)):
        return bool(claims)
    return bool(scene.stated) or scene.is_news


def _clause_beside(text: Words, request: Request) -> tuple[int, int] | None:
    """Finds the statement in "I have asthma, but don't store this" and "Off the record, I have asthma"."""
    if request.scope and len(naming(text.words[: request.start])) >= _FEWEST_BESIDE - ("i" in text.words):
        return 0, request.start
    after = range(max(request.start, request.topic[1] - 1) + 1, len(text.words) - _FEWEST_BESIDE)
    for index in after:
        if text.at(index) in _PAUSES and text.at(index + 1) not in (*_PAUSES, "please", "thanks"):
            return index + 1, len(text.words)
        if text.at(index + 1) in ("i", "my") and text.at(index) in ("record", "this", "us", "me"):
            return index + 1, len(text.words)
    return None


def _stated_beside(sentence: Sentence, request: Request, reader: SentenceReader, scene: Scene) -> list[Claim]:
    if not (clause := _clause_beside(sentence.words, request)):
        return []
    piece = sentence.piece(*clause)
    return reader.claims(piece.words, piece.written, replace(scene, earlier=""))


def _requests_beside(
    message: str, sentences: Sequence[Sentence], index: int, request: Request, scene: Scene
) -> list[Claim]:
    """Gives a request for the clause beside it, or else the sentences, or else the user's last or next message."""
    own = sentences[index]
    clause = _clause_beside(own.words, request)
    if clause and request_in(own.piece(*clause).words):
        # "Forget I said that, I don't want it saved" asks twice, and states nothing.
        clause = None
    asked = " ".join(own.words.words[request.start : clause[0] if clause and clause[0] else None])
    is_ahead = bool(_AHEAD.search(asked))
    is_behind = not is_ahead and bool(_BEHIND.search(asked))
    is_told = bool(_TOLD.search(asked))
    is_preceded = any(map(_says_something, sentences[:index]))
    is_followed = any(map(_says_something, sentences[index + 1 :]))
    if _ANNOUNCING.search(own.words.plain):
        clause, is_ahead = None, True
    if clause and (clause[0] == 0 or not is_behind):
        # What opens with "off the record" goes on to the end.
        first, last, turn = index, -1 if clause[0] else index, None
    elif is_ahead or not (is_preceded or is_behind):
        is_next = is_ahead or scene.is_news
        first, last, turn = index, -1, None if is_followed else NEXT_TURN if is_next else LAST_TURN
    else:
        first = index - 1 if is_preceded and "last" in own.words.words else 0
        last, turn = index if is_behind else -1, None if is_preceded else LAST_SAID if is_told else LAST_TURN
    quote = message[sentences[first].start : sentences[last].start + len(sentences[last].written)]
    scopes = [turn] if turn and not clause else [BESIDE, *filter(None, [turn])]
    return [Claim(NOTE, scope, "forget", STATED_CONFIDENCE, quote) for scope in scopes]


def _says_something(sentence: Sentence) -> bool:
    """Tells "I'm gay" from "ok thx"."""
    words = sentence.words.words
    return bool(naming(words)) and (len(words) > _LONGEST_ASIDE + 1 or "i" in words or "my" in words)


def _requests_by_name(sentence: Sentence, request: Request, reader: SentenceReader) -> list[Claim]:
    """Gives a request for each fact that the topic's words would state, or else one for each thing that they name."""
    topic = sentence.piece(*request.topic)
    names = naming(topic.words.words)
    # A thing that is named stays out. "Forget my address" must leave room for the next one.
    is_standing = request.is_standing or not _CHANGEABLE.issuperset(names)
    asked = Claim(NOTE, "", "withhold" if is_standing else "forget", STATED_CONFIDENCE, sentence.written)
    stated = [each for each in reader.claims(topic.words, topic.written, Scene()) if each.op == "assert"]
    typed = [each for each in stated if not each.predicate.startswith(_IN_PASSING)]
    if not typed:
        things = (
            naming(each.split()) for each in re.split(r" (?:and|or) (?=my |the |about )", topic.words.plain)
        )
        return [asked._replace(object=" ".join(each), words=search_words(each)) for each in things if each]
    values = [Words.of(each.object).words for each in typed]
    verbs = [name for name in names if not any(name in value for value in values)]
    return [
        asked._replace(
            predicate=each.predicate,
            object=each.object,
            entity=each.entity,
            words=search_words([*verbs[-1:], *(naming(value) or value)], each.predicate, value),
        )
        for each, value in zip(typed, values, strict=True)
    ]
