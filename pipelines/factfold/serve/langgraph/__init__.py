"""Factfold as a LangGraph store."""

from factfold.errors import MissingExtraError

try:
    from factfold.serve.langgraph.store import LangGraphStore
except ModuleNotFoundError:
    raise MissingExtraError("The LangGraph store", "langgraph") from None

__all__ = ["LangGraphStore"]
