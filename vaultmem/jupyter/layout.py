"""Where things stand in the timeline and the graph, which are both 760 units wide."""

import math
import re
from datetime import datetime, timedelta
from typing import Any
from unicodedata import east_asian_width

from vaultmem import Entity, Memory
from vaultmem.notes.links import as_read

LEFT = 330  # of the bars, whose labels stand before them
RIGHT = 740
TOP = 38
ROW = 26
_SHORTEST_BAR = 4
_MOST_TICKS = 6
_GRAPH_HALF_WIDTH = 175
_GRAPH_HALF_HEIGHT = 115
_FENCE = r"`{3,}\w*"


def timeline(memories: list[Memory], now: datetime) -> dict[str, Any]:
    """A bar for each memory by its id, the ticks of the axis, the place of now, and the bottom edge."""
    dates = [memory.date for memory in memories]
    first = min(now - timedelta(days=7), *dates)
    last = max(now, *dates)
    last += (last - first) / 40  # a margin

    def x(time: datetime) -> float:
        share = (time - first) / (last - first)
        share = min(max(share, 0), 1)
        return round(LEFT + (RIGHT - LEFT) * share, 1)

    by_id = {memory.id: memory for memory in memories}
    bars = {}
    for row, memory in enumerate(memories):
        successor = by_id.get(memory.superseded_by or "")
        start = x(memory.date)
        end = max(x(_held_until(memory, successor, now)), start + _SHORTEST_BAR)
        bars[memory.id] = {"memory": memory, "start": start, "end": end, "y": TOP + row * ROW}
    ticks = [(x(time), label) for time, label in _ticks(first, last)]
    return {"bars": bars, "ticks": ticks, "now": x(now), "bottom": TOP + len(memories) * ROW - ROW // 2}


def _held_until(memory: Memory, successor: Memory | None, now: datetime) -> datetime:
    if memory.ends:
        return min(memory.ends, now)
    if successor:
        return min(successor.date, now)
    return now


def _ticks(first: datetime, last: datetime) -> list[tuple[datetime, str]]:
    """Up to six times with their labels: the starts of days, months or years."""
    midnight = first.replace(hour=0, minute=0, second=0)
    days = (last - first).days
    if days < 90:
        times = [midnight + timedelta(days=day) for day in range(1, days + 1, days // _MOST_TICKS + 1)]
        return [(time, f"{time:%d %b}") for time in times]
    step = _months_between_ticks(days)
    ticks = []
    for months in range(0, (last.year - first.year + 1) * 12, step):
        years, month = divmod(months, 12)
        time = midnight.replace(first.year + years, month + 1, 1)
        if first <= time <= last:
            text = f"{time:%b %Y}" if step < 12 else str(time.year)
            ticks.append((time, text))
    return ticks


def _months_between_ticks(days: int) -> int:
    for months in (1, 2, 3, 6):
        if days <= months * 182:  # the days that six steps of one month span
            return months
    return 12 * (days // 2200 + 1)  # and six steps of one year


def graph(card: Entity) -> list[dict[str, Any]]:
    """Neighbours on an ellipse, clockwise from the closest. None is at the very top, where labels would collide."""
    most_shared = max(each.shared for each in card.neighbours)
    places = 2 * math.ceil(len(card.neighbours) / 2)  # an even number, so none is at the very bottom either
    nodes = []
    for at, neighbour in enumerate(card.neighbours):
        angle = 2 * math.pi * (at + 0.5) / places
        x = round(_GRAPH_HALF_WIDTH * math.sin(angle))
        y = round(-_GRAPH_HALF_HEIGHT * math.cos(angle))
        nodes.append({"of": neighbour, "x": x, "y": y, "size": neighbour.shared / most_shared})
    return nodes


def label(text: str, width: int) -> str:
    """One line of about `width` Latin letters."""
    line = " ".join(as_read(re.sub(_FENCE, "", text)).split())
    used = 0
    for at, letter in enumerate(line):
        is_wide = east_asian_width(letter) in "WF"
        used += 2 if is_wide else 1
        if used > width:
            return f"{line[: at - 1].rstrip()}…"
    return line
