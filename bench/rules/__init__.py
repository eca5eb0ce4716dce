"""The maintainer's `rules:`, which apply to any result, whatever measured it.

`Rules.apply` writes their settings into a run. Verdicts, alerts, reports and charts read them from there.
"""

from bench.rules.load import DEFAULT_FILE, load_rules, rules_in_commit
from bench.rules.review import loosened, unmatched
from bench.rules.rule import Rules

__all__ = ["DEFAULT_FILE", "Rules", "load_rules", "loosened", "rules_in_commit", "unmatched"]
