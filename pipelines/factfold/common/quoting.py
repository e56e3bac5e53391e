"""Messages that quote the logs, and so may name a person."""

from typing import Self


class Quoting(str):
    """Carries a second form without the quotes, for places that an erasure cannot reach."""

    impersonal: str

    @classmethod
    def of(cls, before: str, quoted: str, after: str = "") -> Self:
        return cls.either(before + quoted + after, before + after)

    @classmethod
    def either(cls, full: str, impersonal: str) -> Self:
        message = cls(full)
        message.impersonal = impersonal
        return message


def impersonal(message: str) -> str:
    return message.impersonal if isinstance(message, Quoting) else message
