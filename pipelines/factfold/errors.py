"""Every error that Factfold raises on purpose. Each message is written for the person who must act on it."""


class FactfoldError(Exception):
    """The work failed or was blocked."""


class ConfigError(FactfoldError):
    """The configuration, or an argument, is wrong."""


class StoreError(FactfoldError):
    """The store is missing, busy, damaged or of a newer format."""


class DamagedFileError(StoreError):
    """A published file or manifest cannot be decoded."""


class UnreadableFileError(FactfoldError):
    """A whole log file cannot be read."""


class UnreadableTableError(FactfoldError):
    """A source's database, or its table in a lake, cannot be read. The run stops, and has recorded nothing."""


class NoSuchSubjectError(FactfoldError):
    """A tenant has nothing of these subjects."""

    def __init__(self, tenant: str, subjects: list[str], outcome: str = "") -> None:
        super().__init__(tenant, subjects, outcome)
        self.outcome = outcome
        self.tenant = tenant
        self.subjects = subjects

    def __str__(self) -> str:
        return (
            f"The tenant `{self.tenant}` has nothing of: {', '.join(self.subjects)}. {self.outcome}".strip()
        )


class ForgottenError(FactfoldError):
    """A record was not kept, because its subject opted out or was forgotten."""


class MissingExtraError(ConfigError):
    """A feature needs an optional dependency."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(feature, extra)

    def __str__(self) -> str:
        feature, extra = self.args
        return (
            f"{feature} needs the `{extra}` extra. In Factfold's checkout, run "
            f"`uv sync --extra {extra}` or `pip install '.[{extra}]'`."
        )


class QueryError(Exception):
    """A file in `sql/` lacks an input or a variable. This is a defect, and no fault of the user's."""


class NotVisibleError(FactfoldError):
    """A write that waited is in the inbox, and readers do not see it yet."""

    def __init__(self, record_id: str, reason: str) -> None:
        super().__init__(record_id, reason)
        self.record_id = record_id
        self.reason = reason

    def __str__(self) -> str:
        return f"The record {self.record_id} is kept, and readers do not see it yet. {self.reason}"
