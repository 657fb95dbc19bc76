"""A memory, and the status that follows from its properties and the time."""

import re
import unicodedata
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta, tzinfo
from enum import StrEnum
from functools import lru_cache
from typing import TypeVar

from vaultmem.display import Readable
from vaultmem.errors import VaultError, nearest
from vaultmem.notes.properties import Properties, as_list, as_text
from vaultmem.settings import Settings
from vaultmem.text.dates import mentions, parse_moment
from vaultmem.text.words import digest

FOLDER = "memory"
ARCHIVE = "memory/archive"
TIMES = ("created", "confirmed", "valid_from", "valid_until", "expires", "said", "retired")
ID_PATTERN = r"[\w.-]{1,64}"
LAST_YEAR = 9000  # leaves room to add any lifespan
HIDDEN = {"hidden": True}  # marks a field that front ends do not show

When = datetime | date | str
E = TypeVar("E", bound=StrEnum)


class Kind(StrEnum):
    WORKING = "working"
    EPISODIC = "episodic"
    SEMANTIC = "semantic"
    PROCEDURAL = "procedural"


class Layer(StrEnum):
    SHORT = "short"
    MEDIUM = "medium"
    LONG = "long"


class Status(StrEnum):
    CURRENT = "current"
    STALE = "stale"
    DISPUTED = "disputed"
    SUPERSEDED = "superseded"
    EXPIRED = "expired"
    PROPOSED = "proposed"


KINDS, LAYERS = {kind.value: kind for kind in Kind}, {layer.value: layer for layer in Layer}
HOLDING = (Status.CURRENT, Status.STALE, Status.DISPUTED)


@dataclass(repr=False)
class Memory(Readable):
    id: str
    path: str
    text: str
    kind: Kind
    layer: Layer
    created: datetime
    status: Status = Status.CURRENT
    reason: str | None = None  # the status in words, unless it is current
    about: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    source: str | list[str] | None = None  # a list where several sources said it
    why: str | None = None
    scope: str | None = None
    valid_from: datetime | None = None
    valid_until: datetime | None = None
    superseded_by: str | None = None
    disputed_by: list[str] = field(default_factory=list)
    expires: datetime | None = None
    confirmed: datetime | None = None
    ends: datetime | None = None  # when it stops being recalled, if that is foreseen
    original: str | None = None
    pinned: bool = False
    private: bool = False
    conflicts: list["Memory"] = field(default_factory=list)
    line: int = 1
    properties: Properties = field(default_factory=dict, repr=False, compare=False, metadata=HIDDEN)
    checksum: int = field(default=0, repr=False, compare=False, metadata=HIDDEN)

    @property
    def date(self) -> datetime:
        """The fact's own date, which decides which of two is the newer."""
        return self.valid_from or self.created

    @property
    def said(self) -> datetime:
        """When its words were written; "tomorrow" counts from here."""
        return moment(self.properties, "said") or self.created

    @property
    def vouched(self) -> datetime:
        """When it was last said or confirmed. Its age counts from here."""
        return max(self.created, self.confirmed) if self.confirmed else self.created

    @property
    def circle(self) -> str:
        """Repeats, merges and conflicts need equal scope and privacy."""
        return f"{self.private}/{self.scope or ''}"

    @property
    def sources(self) -> list[str]:
        return as_list(self.source)

    @property
    def holds(self) -> bool:
        return self.status in HOLDING

    @property
    def is_adopted(self) -> bool:
        """One typed by hand does not age before a dream adopts it. An id alone may be that of an old Zettel."""
        typed = self.properties
        return typed.get("id") == self.id and (self.is_ours or "kind" in typed or "confirmed" in typed)

    @property
    def is_ours(self) -> bool:
        """Only in our own folder is a memory reworded, merged, moved or deleted unasked."""
        return self.path.startswith(f"{FOLDER}/")


def layer_of(properties: Properties) -> Layer | None:
    """None for a note that is no memory."""
    return LAYERS.get((as_text(properties.get("layer")) or "").strip().lower())


def read_memory(
    path: str, properties: Properties, text: str, dated: datetime, settings: Settings, now: datetime
) -> Memory:
    """`dated` is the note's date, which stands in for a missing `created`."""
    get = properties.get
    typed_id = as_text(get("id"))
    memory = Memory(
        id=typed_id if typed_id and re.fullmatch(ID_PATTERN, typed_id) else id_from(digest(path)),
        path=path,
        text=text,
        kind=KINDS.get((as_text(get("kind")) or "").strip().lower(), Kind.SEMANTIC),
        layer=layer_of(properties) or Layer.LONG,
        created=aware(dated if dated.year <= LAST_YEAR else dated.replace(LAST_YEAR, 1, 1)),
        about=as_list(get("about") or None),
        source=get("source") or None,
        why=as_text(get("why")),
        scope=scope_of(properties),
        valid_from=moment(properties, "valid_from"),
        valid_until=moment(properties, "valid_until"),
        superseded_by=as_text(get("superseded_by")),
        disputed_by=as_list(get("disputed_by") or None),
        expires=moment(properties, "expires"),
        confirmed=moment(properties, "confirmed"),
        original=as_text(get("original")),
        pinned=flag(properties, "pinned"),
        private=flag(properties, "private"),
        properties=properties,
    )
    memory.ends = min(filter(None, (memory.valid_until, _end_of_life(memory, settings))), default=None)
    memory.status, memory.reason = _status(memory, settings, now)
    return memory


def _end_of_life(memory: Memory, settings: Settings) -> datetime | None:
    if memory.pinned:
        return None
    if memory.expires or memory.layer is Layer.LONG or not memory.is_adopted:
        return memory.expires
    if memory.layer is Layer.SHORT:
        return memory.vouched + timedelta(hours=settings.short_hours)
    ends = max(memory.vouched, memory.date)
    if day := _last_named_day(memory.original or memory.text, memory.said.date()):
        ends = max(ends, datetime.combine(day, time(23, 59, 59), memory.created.tzinfo))
    return ends + timedelta(days=settings.medium_days)


@lru_cache(16384)
def _last_named_day(text: str, said: date) -> date | None:
    """The last day that a text is about, if that is still to come."""
    ahead = [mention.last for mention in mentions(text, said, ahead=True) if mention.last.year <= LAST_YEAR]
    if not ahead or (last := max(ahead)) < said:
        return None
    # "In July" may be last July or next. A near date is taken as ahead, and a far one only in a plan.
    if last - said < timedelta(days=183):
        return last
    from vaultmem.text.plans import plan_ends

    if plan_ends(text, said):
        return last
    return max((each.last for each in mentions(text, said) if each.last.year <= LAST_YEAR), default=None)


def _status(memory: Memory, settings: Settings, now: datetime) -> tuple[Status, str | None]:
    vouched = memory.vouched
    if flag(memory.properties, "proposed"):
        return Status.PROPOSED, "waiting in review"
    if memory.superseded_by and not (memory.valid_until and memory.valid_until > now):
        return Status.SUPERSEDED, f"superseded on {memory.valid_until:%Y-%m-%d}" if memory.valid_until else "superseded"
    if memory.ends and memory.ends <= now:
        return Status.EXPIRED, f"expired on {memory.ends:%Y-%m-%d}"
    if memory.disputed_by:
        return Status.DISPUTED, "disputed by a newer memory"
    if marked := as_text(memory.properties.get("stale")):
        return Status.STALE, marked
    if memory.layer is Layer.LONG and memory.is_adopted and now - vouched > timedelta(days=settings.stale_days):
        return Status.STALE, f"unconfirmed since {vouched:%Y-%m}"
    return Status.CURRENT, None


def longer(*layers: Layer) -> Layer:
    return max(layers, key=list(Layer).index)


def flag(properties: Properties, key: str) -> bool:
    """Anything but a plain no counts as set, so that a typo keeps a note private."""
    return (as_text(properties.get(key)) or "no").strip().lower() not in ("false", "no", "off", "0", "n")


def scope_of(properties: Properties) -> str | None:
    if not (typed := as_text(properties.get("scope"))):
        return None
    return "/".join(filter(None, map(str.strip, unicodedata.normalize("NFC", typed).split("/")))) or None


def moment(properties: Properties, key: str) -> datetime | None:
    typed = as_text(properties.get(key))
    parsed = parse_moment(typed) if typed else None
    return aware(parsed) if parsed and parsed.year <= LAST_YEAR else None


def as_typed(memory: Memory, when: datetime) -> datetime | date:
    """One of a memory's times, to be written elsewhere. One typed with no zone must not gain this machine's."""
    for typed in (parse_moment(as_text(memory.properties.get(key)) or "") for key in (*TIMES, "date")):
        if typed and aware(typed) == when:
            return typed if typed.tzinfo or typed.time() != time() else typed.date()
    return when.date()


def aware(when: datetime) -> datetime:
    """A time with no zone is local. Years that not every system can place are taken as UTC."""
    if when.tzinfo:
        return when
    return when.astimezone() if 1970 < when.year < 3000 else datetime.fromisoformat(f"{when.isoformat()}+00:00")


def as_date_or_time(value: When, name: str) -> datetime | date:
    """An argument as given: a whole day, or a moment with its zone."""
    if isinstance(value, str):
        parsed = parse_moment(value)
        if not parsed:
            raise VaultError(
                f"{name} {value[:60]!r} is not a date, or can be read in two ways. Write it as 2026-03-14."
            )
        value = parsed if ":" in value or parsed.time() != time() else parsed.date()
    if not isinstance(value, date) or value.year > LAST_YEAR:
        raise VaultError(f"{name} must be a date, such as 2026-03-14.")
    return aware(value).replace(microsecond=0) if isinstance(value, datetime) else value


def as_time(value: When, name: str, zone: tzinfo | None = None, *, day_ends: bool = False) -> datetime:
    """A bare day begins, or ends, in `zone` and else in this machine's."""
    given = as_date_or_time(value, name)
    if isinstance(given, datetime):
        return given
    return aware(datetime.combine(given, time(23, 59, 59) if day_ends else time(), zone))


def choice(options: type[E], typed: str) -> E:
    try:
        return options(str(typed).strip().lower())
    except ValueError:
        fix = nearest(str(typed).lower(), [option.value for option in options])
        raise VaultError(f"{typed!r} is no {options.__name__.lower()}. {fix}") from None


def id_from(number: int) -> str:
    """Eight characters. The first is a letter, so that no YAML reader sees a number."""
    letters = "abcdefghjkmnpqrstuvwxyz"
    number, first = divmod(number, len(letters))
    return letters[first] + "".join(f"{letters}23456789"[number // 31**place % 31] for place in range(7))
