"""Find and redact secrets, in two tiers.

`find_secrets` gives the keys, tokens and named passwords that stop git. `find_confidential` adds what people say in
prose, such as PINs and card numbers: no memory may hold those, and no agent is shown them.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from vaultmem.text.secrets.credentials import Finding, credential_findings

ALLOW_MARK = "vaultmem:allow-secret"
REDACTED = "[redacted]"


class Secret(NamedTuple):
    kind: str  # with its article, to stand in a message
    line: int  # 1-based
    start: int  # offsets into the whole text
    end: int


def find_secrets(text: str) -> list[Secret]:
    """The credentials in `text`, in order and without overlap. A line that holds `ALLOW_MARK` is exempt."""
    return _as_secrets(text, credential_findings(text))


def find_confidential(text: str, titles: Sequence[str] = ()) -> list[Secret]:
    """As `find_secrets`, and also passwords in prose, PINs, codes, seed phrases, and bank and identity numbers.

    `titles` are the names that the text goes by, since one such as "Bank PIN" says what it holds.
    """
    # Imported here, since a commit's hook needs only the first tier, and most prompts name no secret.
    from vaultmem.text.secrets.folding import fold
    from vaultmem.text.secrets.labels import labels_in
    from vaultmem.text.secrets.shapes import shaped_findings

    folded = fold(text)
    findings = [*credential_findings(text), *shaped_findings(folded)]
    labels = labels_in(folded)
    if labels or titles:
        from vaultmem.text.secrets.named import named_findings

        findings += named_findings(folded, labels, titles)
    secrets = _as_secrets(text, findings)
    if not secrets:
        return []
    from vaultmem.text.secrets.repeats import repeated_findings

    findings = [Finding(secret.kind, secret.start, secret.end) for secret in secrets]
    return _as_secrets(text, [*findings, *repeated_findings(folded, findings)])


def redact(text: str, titles: Sequence[str] = ()) -> str:
    """`text` with all that is confidential replaced by `[redacted]`. Every other line keeps its number."""
    pieces = []
    position = 0
    for secret in find_confidential(text, titles):
        line_ends = re.findall(r"\r?\n", text[secret.start : secret.end])
        pieces += [text[position : secret.start], REDACTED, *line_ends]
        position = secret.end
    return "".join(pieces) + text[position:]


def _as_secrets(text: str, findings: Iterable[Finding]) -> list[Secret]:
    """In order, with overlapping ones joined, and without those on an exempt line."""
    ordered = sorted(findings, key=lambda finding: finding.start)
    if not ordered:
        return []
    allowed = {number for number, line in enumerate(text.split("\n"), 1) if ALLOW_MARK in line}
    found: list[Secret] = []
    line = 1
    counted_to = 0
    for kind, start, end in ordered:
        line += text.count("\n", counted_to, start)
        counted_to = start
        if found and start < found[-1].end:
            found[-1] = found[-1]._replace(end=max(end, found[-1].end))
        elif line not in allowed:
            found.append(Secret(kind, line, start, end))
    return found
