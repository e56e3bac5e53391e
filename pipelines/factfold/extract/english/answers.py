"""Reads a short answer with the assistant's question: "Any allergies?" "Yeah, penicillin"."""

import re
from dataclasses import replace

from factfold.common.names import NOTE
from factfold.extract.claims import STATED_CONFIDENCE, Claim
from factfold.extract.english.found import Scene
from factfold.extract.english.prose import Sentence
from factfold.extract.english.sentences import SentenceReader
from factfold.extract.english.words import LISTS, Words, listed

_LONGEST_ANSWER = 14
_LONGEST_QUESTION = 160
_QUESTION = re.compile(r"[^.!?:\n]*+\?")
# What each question asks the user to complete.
_OPENINGS = [(re.compile(asked), opening) for opening, asked in LISTS["questions"].items()]
_PROFILE = listed("profile")
_OF_THE_TASK = listed("of_the_task")
_ASKING = listed("question_openers") - {"am"}
_LEAD_IN = re.compile(r"^(?:(?:and|so|also|ok|okay|sure|great|first|by the way|just to check|[,\u2014-]) )+")
_IS_OF_USER = re.compile(r"\b(?:you|your|any|the (?:project|team|app|company|repo|codebase))\b")
# It offers something, asks for an opinion, or is about the moment.
_IS_PASSING = re.compile(
    r"\b(?:would you|you (?:want|need|think|mean|know|find|feel|agree|believe|ever|like me)|(?:can|shall) i"
    r"|(?:can|could) you|else|today|tonight|right now|working on|for this|this \w+ \?)"
    r"|^(?:how (?!many|much|often|long|old)|why|did|is th)"
)
_IS_OF_ANOTHER = re.compile(
    r"\b(?:your (?!name \?|job|occupation|profession|role|employer)|s?he|they|his|her|their|anyone|guests?|does)\b"
)
_WHETHER = re.compile(r"(?P<helper>do|are|have) you (?:still |currently )?(?P<rest>(?:(?! or ).)+) \?")
_YES = re.compile(
    r"(?i)(?:(?:yes|yeah|yea|yep|yup|sure|correct|i do|i am|i have)(?=\s*(?:[,.!-]|$))|ye\w+|yup)\W*"
)
_NO = re.compile(
    r"(?i)(?:no(?:pe|ne)?|nah|not any ?more|i don'?t|i'?m not|never)(?=\s*(?:[,.!-]|$)|\s+i\b)\W*"
)
_FILLER = re.compile(
    r"(?i)^(?:(?:just|only|um|uh|oh|well|mostly|it'?s|call me|in|at|to|an?)\b\W*)+| (?:is fine|please)\W*$"
)
_EVASION = re.compile(
    r"(?i)\b(?:not sure|no idea|don'?t know|dunno|idk|rather not|prefer not|none of your|doesn'?t matter|never ?mind"
    r"|skip|thanks?|why|maybe|guess|depends|whatever|nowhere|nothing|(?<!call )me"
    r"|secret|private|you|wow|that'?s|interesting|it really)\b"
)


def question_in(message: str) -> str | None:
    """Gives the last question of the assistant's message, if that asks for something lasting about the user."""
    questions = _QUESTION.findall(message[-2 * _LONGEST_QUESTION :]) if "?" in message else []
    if not questions or len(question := " ".join(questions[-1].split())) > _LONGEST_QUESTION:
        return None
    asked = Words.of(question)
    if _opening(asked) is not None:
        return question
    is_lasting = not _PROFILE.isdisjoint(asked.words) and _OF_THE_TASK.isdisjoint(asked.words)
    return (
        question
        if is_lasting
        and _IS_OF_USER.search(asked.plain)
        and not _IS_PASSING.search(_LEAD_IN.sub("", asked.plain))
        else None
    )


def answer_claims(question: str, answer: Sentence, reader: SentenceReader, scene: Scene) -> list[Claim]:
    """Gives the typed facts that the two state together and, unless those hold all of it, a note of both."""
    said = " ".join(answer.written.split())
    is_a_question = answer.words.at(0) in _ASKING or (said.endswith("?") and "," not in said)
    if len(answer.words.words) > _LONGEST_ANSWER or is_a_question or _EVASION.search(said):
        return []
    asked, yes, no = Words.of(question), _YES.match(said), _NO.match(said)
    rest = said[bare.end() :] if (bare := yes or no) else said
    whether = _WHETHER.fullmatch(_LEAD_IN.sub("", asked.plain))
    is_whole = not re.search(r"[;(]| but |,(?!.* and )", rest)
    if no or (yes and not (rest and _opening(asked))):
        statement, is_whole = (_first_person(asked, whether) if whether else ""), not rest
    else:
        value = _FILLER.sub("", re.split(r"[;(]|,(?! \w+(?:,| and))", rest)[0])
        statement = (
            f"{opening} {value}" if (opening := _opening(asked)) and "not" not in answer.words.words else ""
        )
    stated = reader.claims(Words.of(statement), statement, replace(scene, earlier="")) if statement else []
    typed = [claim._replace(quote=answer.written) for claim in stated if claim.predicate != NOTE]
    if no:
        typed = [claim._replace(op="retract", introduces=None) for claim in typed if claim.op == "assert"]
    elif typed and is_whole and len(typed) == len(stated):
        return typed
    note = Claim(NOTE, f'Asked "{question}": {said}', "assert", STATED_CONFIDENCE, answer.written)
    return [*typed, note._replace(is_change=bool(no) or "now" in answer.words.words)]


def _opening(asked: Words) -> str | None:
    if _IS_OF_ANOTHER.search(asked.plain):
        return None
    return next((opening for wording, opening in _OPENINGS if wording.search(asked.plain)), None)


def _first_person(asked: Words, whether: re.Match[str]) -> str:
    """Gives "I have asthma" for "Do you have asthma?"."""
    size = whether["rest"].count(" ") + 1
    rest = asked.written(len(asked.words) - 1 - size, len(asked.words) - 1)
    if re.search(r"\b(?:any|your?)\b", whether["rest"]):
        return ""
    return {"do": "I ", "are": "I am ", "have": "I have "}[whether["helper"]] + rest
