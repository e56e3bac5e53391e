"""Proposes the predicates that learn from the agent's own tool calls."""

from collections import Counter
from collections.abc import Collection

from factfold.analysis.propose.predicates import Candidate


def experience(errors: Counter[str], taken: Collection[str], *, is_shared: bool) -> list[Candidate]:
    """One person's logs could never give a shared fact, so there the facts are that person's."""
    examples = [error for error, _ in errors.most_common(1)]
    found = [
        Candidate("fails_with", "call.error", False, examples, purpose="what each tool fails with"),
        Candidate(
            "works_after",
            "call.previous",
            False,
            [],
            purpose="the tool that comes before it, when it works",
            where={"call.status": "ok"},
        ),
    ]
    for candidate in found:
        candidate.per, candidate.is_shared = "call.tool", is_shared
        while candidate.name in taken:
            candidate.name = f"tool_{candidate.name}"
    return found
