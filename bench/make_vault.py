#!/usr/bin/env python3
"""Write the timing vault: COUNT notes of about 1.2 KB of real prose, 100 to a folder.

python make_vault.py DATA/longmemeval-s-dev.json.xz FOLDER COUNT [SEED]
"""

from __future__ import annotations

import random
import re
import sys
from datetime import date, timedelta
from pathlib import Path

from measure_recall import load


def make_vault(source: Path, root: Path, count: int, seed: int = 0) -> list[str]:
    """Returns questions to time, from the same source."""
    data, chance = load(source), random.Random(seed)
    turns = dict.fromkeys(t["content"] for item in data for session in item["haystack_sessions"] for t in session)
    sentences = [s for turn in turns for s in re.split(r"(?<=[.!?])\s+", " ".join(turn.split())) if 20 < len(s) < 400]
    for n in range(count):
        at, paragraphs = chance.randrange(len(sentences) - 80), ["", "", ""]
        for i in range(3):
            while len(paragraphs[i]) < 300:
                paragraphs[i] += sentences[at] + " "
                at += 1
        title = " ".join(re.findall(r"[A-Za-z]{4,}", paragraphs[0])[:4])
        created = date(2022, 1, 1) + timedelta(days=chance.randrange(1800))
        head = f"---\ncreated: {created}\ntags: [topic-{chance.randrange(200)}]\n---\n# {title}\n\n"
        path = root / f"{n // 100:04}" / f"note-{n}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(head + "\n\n".join(paragraphs) + f"See [[note-{chance.randrange(count)}]].\n", encoding="utf-8")
    return [item["question"] for item in data]


if __name__ == "__main__":
    make_vault(Path(sys.argv[1]), Path(sys.argv[2]), *map(int, sys.argv[3:]))
