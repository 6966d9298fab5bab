"""Heuristics and policies, evaluated on many deals."""

from freecell._evaluation.comparison import Comparison, compare
from freecell._evaluation.recorded import Transitions
from freecell._evaluation.report import Report
from freecell._evaluation.run import evaluate
from freecell._evaluation.runs import Runs

__all__ = ["Comparison", "Report", "Runs", "Transitions", "compare", "evaluate"]
