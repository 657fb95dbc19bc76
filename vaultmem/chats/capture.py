"""Keeping what a user said in a chat. Hearing the same messages again changes nothing."""

import math
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from vaultmem.chats import transcripts
from vaultmem.chats.speakers import speaker_name, with_speakers_quoted
from vaultmem.errors import VaultError, warn
from vaultmem.memory import ledger, reasons
from vaultmem.memory.access import Viewer
from vaultmem.memory.corrections import forget
from vaultmem.memory.model import Kind, Layer, Memory, as_time
from vaultmem.memory.plan import Plan
from vaultmem.memory.remember import remember
from vaultmem.memory.turns import (
    TurnId,
    hidden_passages,
    is_hidden,
    moment_digest,
    scope_digest,
    statement_digest,
    words_digest,
)
from vaultmem.notes.chats import Chat, Turn, message_turn
from vaultmem.notes.links import file_title
from vaultmem.store.dreaming import dream_if_due
from vaultmem.store.planning import planning
from vaultmem.store.store import Store
from vaultmem.text.confidences import has_gap
from vaultmem.text.plans import pin_dates
from vaultmem.text.statements import Statement, off_the_record, statements
from vaultmem.text.words import plain

_SHAPE = 'Give a list such as [{"role": "user", "content": "I live in Ghent."}].'
_FORGOTTEN = "A request to remember was not kept: the same was forgotten, and the request may be older. Use `remember`."


class Heard(NamedTuple):
    statement: Statement
    text: str  # with its dates written out
    said: datetime | None
    moments: list[str]  # a digest for each time that the chat says it, which is all that an erasure keeps
    turns: list[Turn]  # its own, and the reply
    scopes: list[str]  # the digests of those in which its chat may be kept
    is_live: bool  # it is in the last thing that the user said to a running program
    home: Viewer | None  # the user's own scope, if this is about them and was said in a project below it

    @property
    def is_request(self) -> bool:
        return reasons.is_request(self.statement.why)

    def statement_digest(self, scope: str | None) -> str:
        return statement_digest(self.statement.text, scope)

    def digest_below(self, scope: str | None) -> str:
        """By this a fact about the user that was forgotten in one project is known in the others."""
        return self.statement_digest(f"below {scope}")

    def passage_digests(self) -> list[str]:
        return transcripts.passage_digests(self.statement.text, self.turns)

    def turn_id(self, scope: str | None) -> TurnId:
        other_words = self.passage_digests()
        if self.home:
            other_words.append(self.digest_below(self.home.scope))
        return TurnId.new(self.statement_digest(scope), other_words, self.moments, self.scopes)


def capture(
    store: Store,
    viewer: Viewer,
    messages: Iterable[Mapping[str, object]],
    source: str | None,
    dry_run: bool,
    project: str | None,
) -> list[Memory]:
    """Gives the memories that were saved, proposed or confirmed."""
    turns = _turns(messages)
    chat = transcripts.as_kept(Chat("captured", "", "", None, turns))
    at_work = viewer.narrowed(project) if project else viewer
    if store.is_paused:
        warn(store.why_paused)
        return []
    if not dry_run:
        dream_if_due(store)
    kept: list[Memory] = []
    with planning(store, viewer, "capture", dry_run=dry_run) as plan:
        found = list(heard_in(plan, chat.turns, at_work))
        taken_back = list(_taken_back(plan, chat.turns, at_work))
        plan.viewer = at_work
        for heard in taken_back:
            _withdraw(plan, heard)
        link = None
        if store.settings.keep_transcripts and turns:
            link = _keep_transcript(plan, chat._replace(id=f"{source} {turns[0].id}", time=turns[0].time), found)
        for heard in found:
            if memory := keep(plan, heard, source or link or "A conversation", proposed=heard.statement.sensitive):
                kept.append(memory)
            elif _is_refused_in_doubt(plan, heard):
                warn(_FORGOTTEN)
        return list({each.id: each if each.conflicts else plan.as_planned(each) for each in kept}.values())


def heard_in(plan: Plan, turns: list[Turn], at_work: Viewer | None = None) -> Iterator[Heard]:
    """`at_work` is the viewer in the project of a chat that is captured. An imported chat has none."""
    user = plan.viewer
    scopes = sorted({scope_digest(each.scope) for each in (user, at_work) if each})
    last = max((at for at, turn in enumerate(turns) if at_work and turn.role == "user"), default=None)
    messages = _as_messages(turns)
    found = statements(messages)
    sayings = _turns_by_statement(messages) if found else {}
    for statement in found:
        said = transcripts.on_clock(plan, turns[statement.turn].time)
        text = pin_dates(statement.text, (said or plan.now).date())
        if has_gap(statement.text) or has_gap(text):
            continue
        times = (turns[at].time for at in (statement.turn, *sayings.get(statement.text.casefold(), ())))
        moments = [moment_digest(time, user.scope) for time in times if time]
        exchange = turns[statement.turn : statement.turn + 2]
        home = user if statement.personal and at_work not in (None, user) else None
        yield Heard(statement, text, said, list(dict.fromkeys(moments)), exchange, scopes, statement.turn == last, home)


def _taken_back(plan: Plan, turns: list[Turn], at_work: Viewer) -> Iterator[Heard]:
    """What the turns that are off the record would have given, had they come without the request."""
    for at in sorted(off_the_record(_as_messages(turns))):
        yield from heard_in(plan, turns[at : at + 1], at_work)


def _withdraw(plan: Plan, heard: Heard) -> None:
    """ "Don't remember that" may come one capture after what it points at. What was also said elsewhere stays."""
    for memory in plan.catalogue.from_turn(heard.statement_digest(plan.viewer.scope)):
        turn = TurnId.of(memory.properties)
        moments = set(turn.moments)
        is_from_it_alone = heard.passage_digests()[0] in turn and moments <= set(heard.moments) and not memory.confirmed
        if is_from_it_alone and memory.is_ours and plan.viewer.may_change(memory):
            forget(plan, memory)


def keep(plan: Plan, heard: Heard, source: str, *, proposed: bool, private: bool = False) -> Memory | None:
    """Save one statement, unless it was forgotten or is no news."""
    statement, scope = heard.statement, plan.viewer.scope
    layer = Layer.LONG if proposed or statement.durable else Layer.MEDIUM
    if statement.kind == Kind.WORKING and not proposed:
        layer = Layer.SHORT
        if heard.said and plan.now - heard.said > timedelta(hours=plan.store.settings.short_hours):
            return None
    if is_forgotten(plan, heard, scope):
        return None
    turn = heard.turn_id(scope)
    if heard.home and _already_heard(plan, heard, heard.home.scope):
        return None
    if known := _already_heard(plan, heard, scope):
        known_turn = TurnId.of(known.properties)
        if known.is_ours and plan.can_edit(known) and not known_turn.includes(turn):
            known = plan.edit(known, turn=known_turn.joined(turn).as_property())
        # "Remember that" may come one capture after what it points at.
        if not (heard.is_request and known.holds and known.layer is not Layer.LONG and known.text == heard.text):
            return None
    given = {"kind": statement.kind, "layer": layer, "source": source, "why": statement.why, "private": private}
    return remember(plan, heard.text, given, said=heard.said, proposed=proposed, turn=turn)


def is_forgotten(plan: Plan, heard: Heard, scope: str | None) -> bool:
    entries = plan.store.ledger
    if not entries.isdisjoint(map(ledger.erased, heard.moments)):
        return True
    scopes = [scope, heard.home.scope] if heard.home else [scope]
    wordings = (heard.text, heard.statement.text)
    forgot = entries.intersection(ledger.forgot(wording, each) for wording in wordings for each in scopes)
    is_forgotten_here = forgot or any(
        is_hidden(entries, heard.statement_digest(each), [scope_digest(each)]) for each in scopes
    )
    below = [heard.digest_below(each) for each in scopes]
    if not (is_forgotten_here or any(is_hidden(entries, each, heard.scopes) for each in below)):
        return False
    if not heard.is_request:
        return True
    # A request counts again if it is known to be new.
    if heard.said is None:
        return not heard.is_live or is_hidden(entries, heard.passage_digests()[0], heard.scopes)
    last_forgotten = max(ledger.times_of(forgot, entries), default=math.inf if is_forgotten_here else 0)
    return heard.said.timestamp() <= last_forgotten or is_hidden(entries, heard.moments[0], heard.scopes)


def hidden_in(plan: Plan, found: Iterable[Heard], *scopes: str | None) -> set[str]:
    """The digests of the passages that a chat's note, in the viewer's scope, must leave out."""
    forgotten = (heard for heard in found if any(is_forgotten(plan, heard, scope) for scope in scopes))
    earlier = hidden_passages(plan.store.ledger).get(scope_digest(plan.viewer.scope), [])
    return {*map(words_digest, earlier), *(each for heard in forgotten for each in heard.passage_digests())}


def _is_refused_in_doubt(plan: Plan, heard: Heard) -> bool:
    """Whether a request was left out that is not, for certain, the one whose memory was removed."""
    if not heard.is_request or not is_forgotten(plan, heard, plan.viewer.scope):
        return False
    entries = plan.store.ledger
    old = [ledger.erased(each) in entries or is_hidden(entries, each, heard.scopes) for each in heard.moments]
    return not (old and all(old)) and not plan.catalogue.from_turn(heard.statement_digest(plan.viewer.scope))


def _turns_by_statement(messages: list[dict[str, object]]) -> dict[str, list[int]]:
    """Every turn that says each. Given a whole chat, `statements` leaves out the repeats."""
    found: dict[str, list[int]] = {}
    for at, message in enumerate(messages):
        for statement in statements([message]):
            found.setdefault(statement.text.casefold(), []).append(at)
    return found


def _already_heard(plan: Plan, heard: Heard, scope: str | None) -> Memory | None:
    """A memory that has taken this in. With no time to go by, the same words around it mean the same message."""
    wording = plain(heard.text)
    replaced = [each for each in plan.catalogue.superseded() if plain(each.original or each.text) == wording]
    passage = heard.passage_digests()[0]
    for memory in (*plan.catalogue.from_turn(heard.statement_digest(scope)), *replaced):
        if memory.scope != scope:
            continue
        turn = TurnId.of(memory.properties)
        if heard.said is None:
            is_known = passage in turn or not turn
        else:
            last_heard = max(memory.confirmed or memory.created, memory.valid_until or memory.created)
            is_same = passage in turn or wording == plain(memory.original or memory.text)
            is_known = is_same and heard.said <= last_heard
        if is_known:
            return memory
    return None


def _keep_transcript(plan: Plan, chat: Chat, found: list[Heard]) -> str | None:
    """Gives a link to the chat's note. Nothing is written of messages that come with a "don't remember this"."""
    note, scope = transcripts.note_of(plan, chat), plan.viewer.scope
    if left_out := off_the_record(_as_messages(chat.turns)):
        unwritten = transcripts.new_turns(note, chat)
        if any(chat.turns[at] not in unwritten for at in left_out):  # the request came after the turn was kept
            plan.write(note.path, note.edited({"private": True}).data)
        return None
    if transcripts.new_turns(note, chat):
        hidden = hidden_in(plan, found, scope, (scope or "").rpartition("/")[0] or None)
        plan.write(note.path, transcripts.extended(plan, note, chat, hidden).data)
    return f"[[{file_title(note.path)}]]"


def _turns(messages: Iterable[Mapping[str, object]]) -> list[Turn]:
    if isinstance(messages, str | Mapping) or not isinstance(messages, Iterable):
        raise VaultError(f"The messages are not a list. {_SHAPE}")
    named = []
    for number, message in enumerate(messages, 1):
        if not isinstance(message, Mapping) or not isinstance(message.get("role"), str):
            raise VaultError(f"Message {number} has no role. {_SHAPE}")
        if turn := message_turn(message, _time(message.get("time"), f"The time of message {number}")):
            named.append((speaker_name(message.get("name")), turn))
    return with_speakers_quoted(named)


def _time(given: object, name: str) -> datetime | None:
    if isinstance(given, int | float) and 0 < given < 1e11:
        return datetime.fromtimestamp(given).astimezone()
    return as_time(given, name) if given else None  # type: ignore[arg-type]  # it refuses other types


def _as_messages(turns: list[Turn]) -> list[dict[str, object]]:
    return [{"role": turn.role, "content": turn.text if turn.role == "user" else ""} for turn in turns]
