"""What did the user say in a chat that will matter later?

`picking` takes the messages that are on the record, cuts the user's own prose into `remarks`, and keeps those that one
of the `rules` describes. `withholding` tells which turns of a kept chat are its owner's alone.
"""

from vaultmem.text.off_record import off_the_record
from vaultmem.text.statements.picking import Statement, on_the_record, statements
from vaultmem.text.statements.rules import ASKED

__all__ = ["ASKED", "Statement", "off_the_record", "on_the_record", "statements"]
