"""Blanks out what in a message is not its subject speaking: metadata, recalled memories and other people's turns."""

import re

from factfold.text.speakers import is_someone_else, is_subjects_name

_SPEAKER = re.compile(
    r"^ *+(?:[\[<@*]{1,2}(?=[^\W\d])|(?=[A-Z])|(?P<lower>))(?P<name>[^\W\d][\w.'-]{0,20}(?: [A-Z][\w.'-]{0,20})?)"
    r"(?: ?[(\[][^)\]\n]{1,30}[)\]])?(?:[\]*]{0,2}:\**|>) ",
    re.MULTILINE,
)
# What a gateway or an app puts before the user's words.
_METADATA = re.compile(
    r"""^(?:[^\n]{0,60}\b(?:meta-?data|untrusted|(?:conversation|sender|message|session)[ ]info)\b[^\n]{0,30}:[ \t]*$
      | (?:\[(?![A-Z]{4,6}\])(?=[^\]\n]*[\d:=])[^\]\n]{1,160}\]:?[ \t]*)+ | \((?=[^)\n]*(?:[=:]
        |\bvia\b))[^)\n]{1,80}\):?
      | \d{4}-\d\d-\d\d[T ][\d:.]+(?:Z|[ ]UTC|[+-][\d:]+)?[ |:-]* | \{[^\n]*\}[ \t]*$ | -{3}[ \t]*$
      | (?:\w+[_-]\w[\w-]*|\w+[ ]id|id|channel|timestamp|(?:current[ ]|local[ ])?(?:time|date)|locale
        |time[ ]?zone|platform
          |source|system(?=:[ ]\[)|device|session|sender|thread|lang|language|user(?=:[ ]\S+$))[ ]?[:=][^\n]{0,120}$
      | (?:(?:user|current|new|latest)(?:'s)?[ ])?(?:message|query|input)(?<![\n]message)(?<!\Amessage)(?<!\Ainput):
      | (?<=\n\n)message:)""",
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)
_SENDER = re.compile(
    r"sender\b[^{]{0,60}\{[^}]{0,200}?\"(?:label|name|username)\": ?\"([^\"]{1,60})", re.IGNORECASE
)
# A heading over what a memory system recalled, and the lines under it.
_RECALLED = re.compile(
    r"""^(?=[\#\[*=-]|[^\n]{0,80}:[ ]*$|[\w ]{0,24}memor(?:y|ies):)[^\n.]{0,50}?
      \b(?:memor(?:y|ies)|recalled|retrieved|known[ ]facts|user[ ](?:profile|facts|context)|about[ ]the[ ]user
        |(?:previous|earlier|past|prior)[ ](?:conversations?|chats?|sessions?|messages)|(?:chat|conversation)[ ]history
        |you[ ](?:know|remember|have[ ]stored|have[ ]saved)[ ]about[ ]me)\b
      (?:[\]:][ ]\w[^\n]*+|[^\n]*+(?:(?:\n\s*+(?:[-*\u2022]|\d+[.)])[ ][^\n]*+)++|(?:\n(?![\#\[])[^\n]++)*+))""",
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)
_NOT_A_SENDER = re.compile(
    r"customer|client|agent|assistant|system|ai|bot|he|she|him|her|them|mom|mum|dad|boss|friend|example|input"
    r"|text|sentence|quote|prompt|title|caption|lyrics|tweet|review|message|email|draft|english|test|q|question"
    r"|error|output|sample|false|myth|lie|hypothetical|scenario|character|persona|bio|fix|correct|edit|check"
    r"|from|to|subject|write|poem|story|translate|rewrite|rephrase|reword|paraphrase|proofread|summari[sz]e"
)
# A colon after anything else hands the floor to other text.
OWN_LABEL = re.compile(
    r"\b(?:note|fyi|btw|ps|update|news|correction|reminder|remember(?: this| that)?|context|background|facts?"
    r"|(?:about|on) (?:me|myself)|in mind|questions?|thing|record|reference|know|up|preferences?"
    r"|instructions?|rules?|on|forward|future|forget|constraints?|restrictions?|info|warning|important|also|clear"
    r"|(?:store|save|record|log) (?:this|that)|twist|confession|plans?|typo|oops|sorry|clarification|clarify|change"
    r"|request|favou?r|mistake|wrong|bad|actually|allergic to|i (?:like|love|hate|use|prefer))$"
)
_HEADING = re.compile(
    r"\w+(?:ies|tions?|ing|ments?|ances?|ences?)|diet|health|work|home|psa|nb|tip|goal|problem|issue|status"
)


def own_words(text: str, subject: str) -> str:
    """Gives the subject's own words. The length stays, so that positions carry over."""
    if "\n" not in text and ":" not in text and text[:1] not in "[(<":
        return text
    sender = _SENDER.search(text)
    if sender and is_someone_else(sender[1], subject):
        return "\n" * len(text)
    if "\n" in text or text[:1] in "[(#" or not _SPEAKER.match(text) or "emor" in text[:30]:
        text = _METADATA.sub(blank, _RECALLED.sub(blank, text))
    return _own_turns(text, subject)


def blank(found: re.Match[str]) -> str:
    return "\n" * len(found[0])


def _own_turns(text: str, subject: str) -> str:
    """Group chats put "Ana: " before Ana's words. Several names, and none the subject's, are a pasted dialogue."""
    labels = [
        label
        for label in _SPEAKER.finditer(text)
        if not OWN_LABEL.search(label["name"].lower())
        and not any(map(_NOT_A_SENDER.fullmatch, label["name"].lower().split()))
    ]
    if not labels or text[: labels[0].start()].strip():
        return text
    is_own = [is_subjects_name(label["name"], subject) for label in labels]
    if not any(is_own):
        if len(labels) > 1 or labels[0]["lower"] is not None:
            return text
        name = labels[0]["name"]
        is_own = [bool(_HEADING.fullmatch(name.lower())) or not is_someone_else(name, subject)]
    ends = [*(label.start() for label in labels[1:]), len(text)]
    turns = (
        text[label.end() : end].rjust(end - label.start(), "\n") if own else "\n" * (end - label.start())
        for label, end, own in zip(labels, ends, is_own, strict=True)
    )
    return text[: labels[0].start()] + "".join(turns)
