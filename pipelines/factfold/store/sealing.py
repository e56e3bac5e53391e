"""Encrypts sensitive values with the key in the environment."""

import base64
import hmac
import os
from typing import Self

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV

from factfold.errors import ConfigError, StoreError

KEY_VARIABLE = "FACTFOLD_KEY"
NEW_KEY_VARIABLE = "FACTFOLD_NEW_KEY"
SEALED = "sealed:"
_MIN_KEY_LENGTH = 32


class Sealer:
    """AES-SIV: authenticated, and deterministic so that the same evidence gives the same table.

    Each value is bound to its owner, so that two people's equal values do not look alike.
    """

    def __init__(self, secret: str, variable: str = KEY_VARIABLE) -> None:
        if len(secret) < _MIN_KEY_LENGTH:
            raise ConfigError(
                f"{variable} must have {_MIN_KEY_LENGTH} random characters or more. "
                "Make one with `openssl rand -hex 32`."
            )
        self._secret = secret.encode()
        self._cipher = AESSIV(hmac.digest(self._secret, b"cipher", "sha512"))
        # While a store changes its key: the one that some of its values are still sealed with.
        self.replaces: Sealer | None = None

    @classmethod
    def from_environment(cls, variable: str = KEY_VARIABLE) -> Self | None:
        secret = os.environ.get(variable, "").strip()
        return cls(secret, variable) if secret else None

    @property
    def key_id(self) -> str:
        """Tells one key from another and reveals neither."""
        return self.blind("key id")

    def blind(self, text: str) -> str:
        """A hash that cannot be guessed without the key."""
        return hmac.digest(self._secret, b"blind:" + text.encode(), "sha256").hex()[:32]

    def seal(self, text: str, tenant: str, subject: str) -> str:
        # The leading byte keeps the plaintext from being empty, which some OpenSSL builds refuse.
        sealed = self._cipher.encrypt(b"\x01" + text.encode(), _owner(tenant, subject))
        return SEALED + base64.b64encode(sealed).decode()

    def unseal(self, text: str, tenant: str, subject: str) -> str:
        try:
            sealed = base64.b64decode(text.removeprefix(SEALED))
            return self._cipher.decrypt(sealed, _owner(tenant, subject))[1:].decode()
        except (InvalidTag, ValueError):
            if self.replaces:
                return self.replaces.unseal(text, tenant, subject)
            raise StoreError(f"A sensitive value does not decrypt with this {KEY_VARIABLE}.") from None

    def wrapped(self, other: "Sealer") -> str:
        """Another key, sealed with this one."""
        return self.seal(other._secret.decode(), "", "")

    def unwrapped(self, wrapped: str) -> "Sealer":
        return Sealer(self.unseal(wrapped, "", ""))


def _owner(tenant: str, subject: str) -> list[bytes]:
    return [b"t" + tenant.encode(), b"s" + subject.encode()]
