"""Find and redact secrets, in two tiers.

`find_secrets` gives the keys, tokens and named passwords that stop git. `find_confidential` adds what people say in
prose, such as PINs and card numbers: no memory may hold those, and no agent is shown them.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from vaultmem.text.secrets.credentials import credential_spans

ALLOW_MARK = "vaultmem:allow-secret"
REDACTED = "[redacted]"


class Secret(NamedTuple):
    kind: str  # with its article, to stand in a message
    line: int  # 1-based
    start: int  # offsets into the whole text
    end: int


def find_secrets(text: str) -> list[Secret]:
    """The credentials in `text`, in order and without overlap. A line that holds `ALLOW_MARK` is exempt."""
    return _as_secrets(text, credential_spans(text))


def find_confidential(text: str) -> list[Secret]:
    """As `find_secrets`, and also passwords in prose, PINs, codes, seed phrases, and bank and identity numbers."""
    # Imported here, since a commit's hook needs only the first tier, and most prompts name no secret.
    from vaultmem.text.secrets.folding import fold
    from vaultmem.text.secrets.labels import labels_in
    from vaultmem.text.secrets.shapes import shaped_spans

    folded = fold(text)
    spans = [*credential_spans(text), *shaped_spans(folded)]
    if labels := list(labels_in(folded)):
        from vaultmem.text.secrets.labelled import labelled_spans
        from vaultmem.text.secrets.tables import column_spans

        spans += [*labelled_spans(folded, labels), *column_spans(folded)]
    return _as_secrets(text, spans)


def redact(text: str) -> str:
    """`text` with all that is confidential replaced by `[redacted]`. Every other line keeps its number."""
    pieces, position = [], 0
    for secret in find_confidential(text):
        pieces += [text[position : secret.start], REDACTED, *re.findall(r"\r?\n", text[secret.start : secret.end])]
        position = secret.end
    return "".join(pieces) + text[position:]


def _as_secrets(text: str, spans: Iterable[tuple[str, int, int]]) -> list[Secret]:
    ordered = sorted(spans, key=lambda span: span[1])
    if not ordered:
        return []
    allowed = {number for number, line in enumerate(text.split("\n"), 1) if ALLOW_MARK in line}
    found: list[Secret] = []
    line, counted = 1, 0
    for kind, start, end in ordered:
        line, counted = line + text.count("\n", counted, start), start
        if found and start < found[-1].end:
            found[-1] = found[-1]._replace(end=max(end, found[-1].end))
        elif line not in allowed:
            found.append(Secret(kind, line, start, end))
    return found
