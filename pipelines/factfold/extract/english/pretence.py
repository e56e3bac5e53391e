"""Follows whether the user speaks for themselves, or plays a part or sends texts to work on."""

import re

from factfold.extract.english.words import listed

_LONGEST_INVITATION = 200
_CUES = listed("pretence_cues")
# From here on, the user plays a part or sends texts to work on.
_PRETENCE = re.compile(
    r"""(?:^|[.!?,]\ |\b(?:let'?s|to|we|you|please|a|some|do)\ )role[-\ ]?play
      | \blet'?s\ (?:pretend|(?:play|do|run|start)\ (?:an?\ |some\ )?(?:\w+\ ){0,2}?
          (?:dnd|d&d|rpg|game(?!\ of)|adventure|campaign|scene|scenario|mock|improv))
      | (?:(?<!i\ )(?<!can't\ )\b(?:pretend|imagine|suppose|assume)|let'?s\ say|hypothetically,?)\ (?:that\ |if\ )?
          (?:i|we|im)\b(?!\ never|\ did)
      | \bbe\ (?:the|my|our)\ (?:dm|gm|(?:dungeon|game)\ ?master|narrator)\b
      | \bi(?:'?ll|\ will|'?m\ going\ to)\ (?:make\ up|invent)\b
      | \b(?:stay|be|answer|speak|reply)\ in\ character
      | \bi(?:'?ll|\ will|'?m\ going\ to)\ (?:play|be)\ (?:the|an?)\b
      | \byou(?:'?re|\ are|'ll\ be|\ will\ be|\ play|\ be)\ [^.!?\n]{1,50}\ i(?:'?m|\ am|'?ll\ be)\ (?:an?|your|the)\b
      | \byou(?:'?re|\ are)\ (?:the|my|our)\ (?:dm|gm|(?:dungeon|game)\ ?master|narrator)
      | \b(?:translate|correct|fix|proofread|rewrite|rephrase)\b[^.!?\n]{0,60}
          \b(?:(?:every|each|all|any|whatever)\w*\ (?:\w+\ ){0,2}|as\ |when\ )i\ (?:say|send|write|type|paste)
      | \bi(?:'?ll|\ will|'?m\ (?:going\ to|gonna))\ (?:send|paste|give|share|forward|type)\ (?:you\ )?
          (?:some|several|a\ few|a\ series|\w+\ by\ \w+|(?:\w+\ )?(?:sentences|messages|e-?mails|reviews|texts))""",
    re.VERBOSE,
)
_EARNEST = re.compile(
    r"\b(?:ooc|out of character|(?:stop(?:ping)?|end(?:ing)?|quit|done with|enough|drop) (?:of )?(?:the |this )?"
    r"(?:role[- ]?play|game|pretend|act|character|translat)"
    r"|(?:back to|in) real(?:ity| life)|irl|for real|seriously though|real question)"
)
# The next message is a text to work on.
_ANNOUNCEMENT = re.compile(
    r"\bi(?:'?ll| will|'?m (?:going to|gonna|about to)) (?:paste|forward|send (?:it|you))"
)
_INVITATION = re.compile(
    r"\b(?:paste|send|share) (?P<several>them|(?:me )?the (?:lines|sentences|messages|e-?mails|texts))\b|\bpaste\b"
    r"|\b(?:send|share) (?:it|(?:me )?the (?:\w+ )?(?:text|e-?mail|message|letter|draft|essay|bio|post))\b"
    r"|what does (?:it|the \w+) say|what did (?:he|she|they) write"
)
# After a request for such work, "go ahead" invites its text.
_REWORK = re.compile(r"\b(?:translat|proofread|grammar|rewrit|rephras|summari[sz])")
_READY = re.compile(r"\b(?:go ahead|ready|fire away|go for it)\b")


class Pretence:
    def __init__(self) -> None:
        # The user plays a part, or sends one text after another.
        self.is_on = False
        # Their present message is someone else's text.
        self.is_pasted = False
        self._last = ""

    def hear(self, reply: str, message: str) -> None:
        """Takes the assistant's reply to the user's last message, and the user's next in lower case."""
        last, self._last = self._last, message
        reply = reply.lower() if last and len(reply) <= _LONGEST_INVITATION else ""
        invitation = (
            _INVITATION.search(reply) if reply and "i'll " not in reply and "i will " not in reply else None
        )
        is_announced = ("paste" in last or "send" in last or "forward" in last) and _ANNOUNCEMENT.search(last)
        is_awaited = reply and _READY.search(reply) and _REWORK.search(last)
        self.is_pasted = bool(invitation or is_awaited or (is_announced and "\n" not in last))
        self.is_on |= bool(invitation and invitation["several"])
        self.is_on = self.is_on and not _EARNEST.search(message)

    def begins_with(self, message: str, words: set[str]) -> bool:
        """Returns whether this message, in lower case, begins a pretence. That holds from the next one."""
        begins = (
            not _CUES.isdisjoint(words) and bool(_PRETENCE.search(message)) and not _EARNEST.search(message)
        )
        self.is_on |= begins
        return begins
