"""Finds the sentences of a message that are its sender's own, sincere words."""

import re

from factfold.names import MEMORY_TAG

# What people say of themselves comes early and is short. The rest is pasted.
MAX_MESSAGE_LENGTH = 10_000
MAX_SENTENCE_LENGTH = 600

# Stands for quoted words or inline code, so that no phrase runs across them.
_GAP = "\ufffc"
_BLOCK = re.compile(
    rf"(```|~~~|\"\"\"|''').*?(?:\1|\Z)|/\*.*?(?:\*/|\Z)|<({MEMORY_TAG}|[a-zA-Z][\w-]{{0,40}}+)(?: [^<>]{{0,200}})?>.*?(?:</\2>|\Z)",
    re.DOTALL,
)
_QUOTED = re.compile(
    r"""`[^`]*+`?|(?<!\d)"[^"]*+"?|[\u201c\u201e][^\u201d\u201c]*+[\u201d\u201c]?|\u00ab[^\u00bb]*+\u00bb?
      | (?<!\w)['\u2018](?=\w)(?:[^'\u2019\n]|(?<=\w)['\u2019](?=\w))*+['\u2019]""",
    re.VERBOSE,
)
_FOREIGN_LINE = re.compile(r"\s*+(?:>|#|//|--\s|\$ |\{|\|)| {4}|\t|.*?(?:[{}]\s*$|\w ?[=(]\ufffc|\w = |\);)")
_SPEAKER = re.compile(
    r"^(?:\[[^\]\n]{1,30}\] ?)?([A-Z][\w.'-]{0,20}(?: [A-Z][\w.'-]{0,20})?): ", re.MULTILINE
)
_NOT_A_SENDER = re.compile(
    r"customer|client|agent|assistant|system|ai|bot|he|she|him|her|them|mom|mum|dad|boss|friend|example|input"
    r"|text|sentence|quote|prompt|title|caption|lyrics|tweet|review|message|email|draft|english|test|q|question"
    r"|error|output|sample|false|myth|lie|hypothetical|scenario|character|persona|bio|fix|correct|edit|check"
)
# A colon after anything else hands the floor to other text.
_OWN_LABEL = re.compile(
    r"\b(?:note|fyi|btw|ps|update|news|correction|reminder|remember(?: this| that)?|context|background|facts?"
    r"|(?:about|on) (?:me|myself)|in mind|thing|record|reference|know|up|preferences?|instructions?|rules?|on)$"
)
_COLON = re.compile(r":(?=\s|$)")

_REQUEST = (
    r"(?:^|[.!?,;:\n] ?|\b(?:please|pls|you|me|to|and|now|just|let's|lets) )\s{0,4}(?<!always )(?<!never )"
)
_REWORK = r"(?:translate|rewrite|rephrase|reword|paraphrase|proofread|summari[sz]e|transcribe|spell-?check)"
# From here on, the message is a text to work on or a part to play.
_HANDOVER = re.compile(
    rf"""(?<!like\ to)(?<!love\ to){_REQUEST}(?:{_REWORK}|pretend|imagine|suppose|assume|role-?\ ?play|act\ (?:as|like)
        | (?:write|draft|compose|generate)\ (?:me|an?|the|this|some|my|as|in|from|about|that)\b
        | (?:fix|correct|edit|improve|polish|check|review|complete|continue|repeat|classify|analy[sz]e)
          \ (?:this|these|after|the\ (?:following|grammar|spelling|text|sentence|story)|my\ (?:grammar|essay|bio)))
      | \b(?:let's|lets)\ (?:say|play)\b | \bhypothetically\b | \bhow\ (?:do|would|to)\ (?:you\ |i\ )?say\b
      | \b(?:in|for)\ (?:this|the|our|my)\ (?:story|game|scenario|role-?play|exercise|novel|scene|dream)\b
      | \byou(?:\ are|'re|\ will\ be|'ll\ be|\ play)\ (?:now\ )?(?:an?|my|the)\ [\w\ ]{{1,30}}(?:\.|,|\ and)\ i(?:'m|\ am)\ (?:an?|your|the)\b
      | \bhere(?:\ is|'s)\ (?:an?|the|my|his|her|their|what)\ (?:\w+\ ){{0,2}}
        (?:e-?mail|message|text|letter|draft|essay|poem|post|review|transcript|bio|wrote|said|sent)\b
      | ^(?:from|to|subject|sent|cc):\ | ^dear\ \w | ^-{{2,9}}\ ?(?:forwarded|original)\ message | ^begin\ forwarded""",
    re.VERBOSE | re.MULTILINE,
)
# What came before was such a text, or was not meant.
_TAKEBACK = re.compile(
    rf"""{_REQUEST}(?:{_REWORK}|(?:say|put)(?=\ \w+\ in(?:to)?\ [a-z]+(?:ish|ch|an|ese)\b))
        \ (?:that|it|the\ above|this|to|into)\b(?![^\n]{{0,40}}[:\ufffc\n])
      | \b(?:just|only|i'm|i\ am|i\ was)\ (?:kidding|joking)\b | \bjk\b | (?<!\S)/s\b | (?:\.\.\.|\u2026)\ ?not\b(?!\ \w)
      | \b(?:that|this|which|it)(?:'s|\ is|\ was)(?:\ not\ true|n't\ true|\ a\ lie|\ a\ joke|\ false)\b
      | \bsaid\ no\ one\b | \byeah,?\ right\b(?!\ \w) | \bis\ (?:that|this)\ (?:sentence|grammatical|correct\ english)""",
    re.VERBOSE | re.MULTILINE,
)
_SENTENCE_END = re.compile(
    r"(?<=[.!?\u2026])(?<!\b[A-Z]\.)(?<!\b(?:St|Dr|Mr|Ms|Mt|Ft|st|vs|Sr|Jr)\.)(?<!\bMrs\.)(?<!e\.g\.)(?<!i\.e\.)\s+"
)
_BULLET = re.compile(r"^\s*(?:[-*\u2022]|\d{1,2}[.)])\s+")


def own_sentences(message: str) -> list[tuple[str, str]]:
    """Each sentence twice: with quoted words blanked out, and as it was written."""
    text = message[:MAX_MESSAGE_LENGTH]
    if len(message) > MAX_MESSAGE_LENGTH:
        text = text[: max(text.rfind("\n"), text.rfind(". ")) + 1]
    blanked = _BLOCK.sub(lambda block: "\n" * len(block[0]), text)
    blanked = _QUOTED.sub(lambda quote: _GAP * len(quote[0]), blanked)
    start, end = _own_span(blanked)
    sentences = []
    for line in blanked[start:end].split("\n"):
        if line and not _FOREIGN_LINE.match(line):
            position = bullet.end() if (bullet := _BULLET.match(line)) else 0
            for sentence in _SENTENCE_END.split(line[position:].strip()):
                position = line.index(sentence, position)
                if 0 < len(sentence) <= MAX_SENTENCE_LENGTH:
                    sentences.append((sentence, text[start + position : start + position + len(sentence)]))
                position += len(sentence)
        start += len(line) + 1
    return sentences


def _own_span(text: str) -> tuple[int, int]:
    # Lower case of the same length, so that positions carry over.
    lower = text.replace("\u0130", "I").lower().replace("\u2019", "'")
    start, end = _after_signature(text), len(text)
    if handover := _HANDOVER.search(lower[start:]):
        end = start + handover.start()
    for colon in _COLON.finditer(lower, start, end):
        if not _OWN_LABEL.search(lower[max(0, colon.start() - 20) : colon.start()]):
            end = colon.start()
            break
    for takeback in _TAKEBACK.finditer(lower):
        start = max(start, takeback.end())
    return start, end


def _after_signature(text: str) -> int:
    """Group chats put "Ana: " before Ana's own message. Several such names are a pasted dialogue."""
    first = _SPEAKER.match(text)
    if not first or _SPEAKER.search(text, first.end()):
        return 0
    label = first[1].lower()
    is_other_text = _HANDOVER.search(label + " this") or any(map(_NOT_A_SENDER.fullmatch, label.split()))
    return 0 if is_other_text or label in ("from", "to", "subject") else first.end()
