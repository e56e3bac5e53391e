"""No step of the graph matches words any more. This goes once `counting` has dropped it."""

from factfold.engine.graph import Step

GISTS: tuple[Step, ...] = ()
