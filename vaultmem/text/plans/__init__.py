"""How does a text read once time has passed?

`pinning` writes out relative dates. `revising` finds the plans whose date is over, and `clauses` rewords each,
with `verbs` for its verb, `events` to tell an event from a habit, and `inflecting` for the lexicon.
"""

from vaultmem.text.plans.pinning import pin_dates
from vaultmem.text.plans.revising import plan_ends, revise, unrevise

__all__ = ["pin_dates", "plan_ends", "revise", "unrevise"]
