"""The maintainer's `rules:`, which apply to any result, whatever measured it.

`Rules.apply` writes their settings into a run. Verdicts, alerts, reports and charts read them from there.
"""

from bench.rules.files import RuleFiles
from bench.rules.load import load_rules
from bench.rules.review import idle_renames, loosened, unmatched
from bench.rules.rule import Rules

__all__ = ["RuleFiles", "Rules", "idle_renames", "load_rules", "loosened", "unmatched"]
