"""Finds the sentences of a message that are its sender's own, sincere words."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from factfold.common.names import MEMORY_TAG
from factfold.extract.claims import MAX_MESSAGE_LENGTH
from factfold.extract.english.voices import OWN_LABEL, blank, own_words
from factfold.extract.english.words import GAP, Words, folded, listed

MAX_SENTENCE_LENGTH = 600
# A longer quotation is someone else's text, and not a title.
_LONGEST_TITLE = 60

_BLOCK = re.compile(
    r"(```|~~~|\"\"\"|\'\'\').*?(?:\1|\Z)|/\*.*?(?:\*/|\Z)"
    r"|<[a-zA-Z][^<>\n]{0,200}/>"
    rf"|<({MEMORY_TAG})\b.*?(?:</\2>|\Z)"
    r"|(?<!\w)<([a-zA-Z][\w-]{0,40}+)(?: [^<>]{0,200})?>.*?(?:</\3>|\Z)",
    re.DOTALL,
)
_QUOTED = re.compile(
    r"""`[^`]*+`?|(?<!\d)"[^"]*+"?|[\u201c\u201e][^\u201d\u201c]*+[\u201d\u201c]?|\u00ab[^\u00bb]*+\u00bb?
      | (?<!\w)['\u2018](?=\w)(?:[^'\u2019\n]|(?<=\w)['\u2019](?=\w))*+['\u2019]""",
    re.VERBOSE,
)
_BLANKING_HINT = re.compile(r"""[`~<*"'\u2018\u201c\u201e\u00ab](?<!\w')""")
_FOREIGN_LINE = re.compile(r"\s*+(?:>|#|//|--\s|\$ |\{|\|)| {4}|\t")
_CODE = re.compile(r"[{}=()](?:(?<=[{}])\s*+$|(?<=[=(])(?<!\s\()\ufffc|(?<=\w =) |(?<=\));)")
_STANDING = re.compile(
    r"(?:^|[.!?\n] ?)(?:when(?:ever)? |every time |if i |from now on|going forward)[^.!?\n]*\Z"
)
_SEPARATORS = {code: code if chr(code).isalpha() else ord(" ") for code in range(128)}
_COLON = re.compile(r":(?=\s|$)")

_REWORK = (
    r"(?:translate|rewrite|rephrase|reword|paraphrase|proofread|summari[sz]e|transcribe|spell-?check|tl;?dr)"
)
# What stands before a verb that is a request, and not a habit or a standing instruction.
_BEFORE_REQUEST = re.compile(
    r"(?:^|[.!?,;:\n]\s*|\b(?:please|pls|you|me|(?<!like )(?<!love )to|and|now|just|let's|lets) )\Z"
)
# From here on, the message is a text to work on or a part to play.
_HANDOVER = re.compile(
    rf"""(?<![\w'])(?:
        (?P<verb>{_REWORK}|pretend(?!\ i\ (?:never|did))|imagine|suppose|assume|role-?\ ?play|act\ (?:as|like)
          | (?:write|draft|compose|generate)\ (?:me|an?|the|this|some|my|as|in|from|about|that)\b
          | (?:fix|correct|edit|improve|polish|check|review|complete|continue|repeat|classify|analy[sz]e)[ ]
            (?:this|these|after|(?:the|my)\ (?:following|grammar|spelling|text|sentence|story|essay|bio)))
      | is\ (?:the|my|his|her|their|this)\ (?:grammar|spelling|english)\ (?:right|correct|ok|okay)
      | let'?s\ (?:say|play)\b | hypothetically | how\ (?:do|would|to)\ (?:you\ |i\ )?say\b
      | in\ (?:this|our)\ (?:story|game|scenario|role-?play|exercise|novel|scene)\b
      | you(?:\ are|'re|\ will\ be|'ll\ be|\ play)\ (?:now\ )?(?:an?|my|the)\ [\w\ ]{{1,30}}(?:\.|,|\ and)
        \ i(?:'m|\ am)\ (?:an?|your|the)\b
      | here(?:\ is|'s)\ (?:an?|the|my|his|her|their|what)\ (?:\w{{1,20}}\ ){{0,2}}
        (?:e-?mail|message|text|letter|draft|essay|poem|post|review|transcript|bio|wrote|said|sent)\b
      | (?:said|sent|texted|wrote|posted|got|received|found|read|saw)\ (?:me\ )?(?:this|the\ following)\ ?$
      | dear(?<![^\n]dear)\ \w | (?<=\n)(?:hi|hello)\ \w{{1,20}},\r?$
      | ^(?:hi|hello|hey)\ (?:team|all|everyone|folks)\b | ^(?:\w+\ )?(?:ticket|case|review|complaint)\ \#?\d+\ ?[-:]
      | forwarded\ (?:message|from|by|e-?mail) | original\ message\ ?- | ^(?:fwd?|forwarded)\b
      | (?:got|received|copied|pasted|pasting|forwarding|sharing|passing\ (?:on|along))
        \ (?:[\w']{{1,20}}\ ){{0,4}}?(?:from|by|message|e-?mail|text|note)\b[^\n]{{0,60}}\n
      | (?:wrote|writes|sent|texted|messaged|e-?mailed|posted|said|says|replied|forwarded)
        (?:\ (?:me|us|this|back|over|to\ me|just\ now|today|yesterday|earlier|this\ morning|last\ night|the\ following
          |(?:in|on|to)\ [\w\ \#]{{1,25}})){{0,4}}[.,]?\ *\r?\n
      | (?:message|e-?mail|text|note|dm|reply|letter|post|this\ is|this\ came
        |^)\ ?from\ (?!now)[\w'\ ]{{1,40}}[.,]?\r?\n
      | (?:this|here's|here\ is|below\ is|following)\ (?:[\w']{{1,20}}\ ){{0,3}}
        (?:e-?mail|message|text|letter|note|voicemail|transcript|post|review|bio|cv|resume|dm|thread|comment
        |application)
        \b[^\n]{{0,60}}\n
      | (?:see|pasted|copied|reply|message|e-?mail|text|note|answer)\ (?:is\ )?(?:below|follows)
    )""",
    re.VERBOSE | re.MULTILINE,
)
# The expressions are slow, and each match on one line holds one of these words.
_HANDOVER_CUES, _TAKEBACK_CUES = listed("handover_cues"), listed("takeback_cues")
# What came before was such a text, or was not meant.
_TAKEBACK = re.compile(
    rf"""(?<![\w'])(?:
        (?P<verb>{_REWORK}|(?:say|put)(?=\ \w+\ in(?:to)?\ [a-z]+(?:ish|ch|an|ese)\b))
        \ (?:that|it|the\ above|this|to|into)\b(?![^\n]{{0,40}}[:\ufffc\n])
      | (?:just|only|i'm|i\ am|i\ was)\ (?:kidding|joking)\b | jk\b | /s(?<!\S/s)\b
      | not(?:(?<=\.\.\.not)|(?<=\.\.\.\ not)|(?<=\u2026\ not))\b(?!\ \w)
      | (?:that|this|which|it)(?:'s|\ is|\ was)(?:\ not\ true|n't\ true|\ a\ lie|\ a\ joke|\ false)\b
        (?!\ (?:that|i|my)\b)
      | said\ no\ one\b | yeah,?\ right\b(?!\ \w)
      | (?:what|how)\ (?:should|do|can|would)\ i\ (?:reply|respond|answer|say\ back)(?:\ to)?\ (?:this|that)\b
      | (?:practice|exam|quiz|homework|test)\ (?:question|exercise|sentence) | (?<=\n)\(?[a-d]\)\ [^\n]*\n\(?[b-e]\).*
      | ^(?:best|(?:kind|best|warm)\ regards|regards|sincerely|yours\ \w+),\r?\n[^\n]*\n\s*(?=\S)
      | (?:(?:oh|ah),?\ (?:yeah|yes|great|sure|wonderful|joy|fantastic)|wow|gee|yay),?\ (?:how\ )?i\ (?:just\ love\b
          | (?:absolutely\ |totally\ |really\ )?love\ (?:being|having|getting|waiting|sitting|when|\w+\ so\ much)\b)
        [^.!?]*
      | oh,?\ (?:great|wonderful|joy|fantastic),\ [^.!?]*[.!]\ i\ (?:just|absolutely)\ love\b[^.!?]*
      | (?:sure|yeah|right|oh),?\ (?:because|cause|cuz|like)\ i'?m?\ [^.!?]*
      | i'?m\ (?:obviously|clearly)\ an?\b[^.!?]*
      | is\ (?:that|this)\ (?:sentence|grammatical|correct\ english)
    ) | [\U0001f644\U0001f643\U0001f612]""",
    re.VERBOSE | re.MULTILINE,
)
_SENTENCE_END = re.compile(
    r" (?<=[.!?\u2026] )(?<!\b[A-Z]\. )(?<!\b(?:St|Dr|Mr|Ms|Mt|Ft|st|vs|Sr|Jr)\. )"
    r"(?<!Mrs\. |e\.g\. |i\.e\. )\s*|\.(?<=[a-z]\.)(?=I[ '\u2019]|My )"
)
_MAY_END = re.compile("[.!?\u2026].")
_BULLET = re.compile(r"^\s*(?:[-*\u2022]|\d{1,2}[.)])\s+")


class Sentence(NamedTuple):
    # With quotations and code blanked out.
    words: Words
    written: str
    # Where it stands in its message.
    start: int

    def piece(self, start: int, end: int) -> "Sentence":
        """Gives the words from one position to another."""
        first, last = self.words.spans[start][0], self.words.spans[end - 1][1]
        return Sentence(Words.of(self.words.text[first:last]), self.written[first:last], self.start + first)


class Prose:
    """A message, with code, markup, quotations, metadata, recalled memories and other speakers blanked out."""

    def __init__(self, message: str, subject: str = "") -> None:
        self.message = text = message[:MAX_MESSAGE_LENGTH]
        if len(message) > MAX_MESSAGE_LENGTH:
            text = text[: max(text.rfind("\n"), text.rfind(". ")) + 1]
        text = own_words(text, subject)
        if _BLANKING_HINT.search(text):
            text = _BLOCK.sub(blank, text)
        # Whether all of the message is the sender's own, sincere words, but for short quotations.
        self.is_whole = text == message
        if _BLANKING_HINT.search(text):
            text = _QUOTED.sub(lambda quote: GAP * len(quote[0]), text)
            self.is_whole &= GAP * _LONGEST_TITLE not in text
        self._text = text
        self.lower = folded(text)
        self.words = set(self.lower.translate(_SEPARATORS).split())

    def own_sentences(self) -> list[Sentence]:
        """Gives the sentences that are neither handed over for work nor taken back."""
        start, end = self._own_span()
        self.is_whole &= (start, end) == (0, len(self._text))
        sentences = []
        for line in self._text[start:end].split("\n"):
            if _FOREIGN_LINE.match(line) or _CODE.search(line):
                self.is_whole = False
            elif line:
                position = bullet.end() if (bullet := _BULLET.match(line)) else 0
                rest = line[position:].strip()
                for sentence in _SENTENCE_END.split(rest) if _MAY_END.search(rest) else [rest]:
                    first = start + line.index(sentence, position)
                    position = first - start + len(sentence)
                    if 0 < len(sentence) <= MAX_SENTENCE_LENGTH:
                        sentences.append(
                            Sentence(Words.of(sentence), self.message[first : start + position], first)
                        )
            start += len(line) + 1
        return sentences

    def _own_span(self) -> tuple[int, int]:
        lower, said = self.lower, self.words
        end = len(lower)
        if "\n" in lower or not lower.isascii() or not _HANDOVER_CUES.isdisjoint(said):
            end = next(_cues(_HANDOVER, lower), (end, end))[0]
        for colon in _COLON.finditer(lower, 0, end) if ":" in lower else ():
            if not OWN_LABEL.search(lower[max(0, colon.start() - 20) : colon.start()]):
                end = colon.start()
                break
        is_doubted = (
            not lower.isascii() or not _TAKEBACK_CUES.isdisjoint(said) or "/s" in lower or "..." in lower
        )
        return max((last for _, last in _cues(_TAKEBACK, lower)), default=0) if is_doubted else 0, end


def _cues(pattern: re.Pattern[str], text: str) -> Iterator[tuple[int, int]]:
    for cue in pattern.finditer(text):
        before = text[max(0, cue.start() - 120) : cue.start()]
        if not cue["verb"] or (_BEFORE_REQUEST.search(before[-12:]) and not _STANDING.search(before)):
            yield cue.span()
