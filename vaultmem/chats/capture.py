"""Keeping what a user said in a chat. Hearing the same messages again changes nothing."""

import math
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from vaultmem.chats import transcripts
from vaultmem.errors import VaultError, warn
from vaultmem.memory import ledger
from vaultmem.memory.access import Viewer
from vaultmem.memory.corrections import forget
from vaultmem.memory.dream import dream_if_due
from vaultmem.memory.model import Kind, Layer, Memory, as_time
from vaultmem.memory.plan import Plan, planning
from vaultmem.memory.remember import remember
from vaultmem.notes.chats import Chat, Turn, message_turn
from vaultmem.notes.links import file_title
from vaultmem.notes.properties import as_list
from vaultmem.store.store import Store
from vaultmem.text.confidences import has_gap
from vaultmem.text.plans import pin_dates
from vaultmem.text.statements import ASKED, Statement, off_the_record, statements
from vaultmem.text.words import digest, plain

_SHAPE = 'Give a list such as [{"role": "user", "content": "I live in Ghent."}].'
_FORGOTTEN = "A request to remember was not kept: the same was forgotten, and the request may be older. Use `remember`."


class Heard(NamedTuple):
    statement: Statement
    text: str  # with its dates written out
    said: datetime | None
    moments: list[str]  # a mark for each time that the chat says it, which is all that an erasure keeps
    turns: list[Turn]  # its own, and the reply
    scopes: list[str]  # the marks of those in which its chat may be kept
    is_live: bool  # it is in the last thing that the user said to a running program
    home: Viewer | None  # the user's own scope, if this is about them and was said in a project below it

    def mark(self, scope: str | None) -> str:
        """Kept with its passages' marks, this knows the statement again however its memory is reworded."""
        return ledger.turn_mark(digest(f"{scope} {plain(self.statement.text)}"))

    def home_marks(self) -> list[str]:
        """By this a fact about the user that was forgotten in one project is known in the others."""
        return [self.mark(f"below {self.home.scope}")] if self.home else []

    def passage_marks(self) -> list[str]:
        return transcripts.marks_of(self.statement.text, self.turns)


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
        return list({each.id: each if each.conflicts else store.latest(each) or each for each in kept}.values())


def heard_in(plan: Plan, turns: list[Turn], at_work: Viewer | None = None) -> Iterator[Heard]:
    """`at_work` is the viewer in the project of a chat that is captured. An imported chat has none."""
    user = plan.viewer
    scopes = sorted({ledger.scope_mark(each.scope) for each in (user, at_work) if each})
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
        moments = [ledger.moment_mark(time, user.scope) for time in times if time]
        exchange = turns[statement.turn : statement.turn + 2]
        home = user if statement.personal and at_work not in (None, user) else None
        yield Heard(statement, text, said, list(dict.fromkeys(moments)), exchange, scopes, statement.turn == last, home)


def _taken_back(plan: Plan, turns: list[Turn], at_work: Viewer) -> Iterator[Heard]:
    """What the turns that are off the record would have given, had they come without the request."""
    for at in sorted(off_the_record(_as_messages(turns))):
        yield from heard_in(plan, turns[at : at + 1], at_work)


def _withdraw(plan: Plan, heard: Heard) -> None:
    """ "Don't remember that" may come one capture after what it points at. What was also said elsewhere stays."""
    for memory in plan.store.find(f"turn={heard.mark(plan.viewer.scope)}"):
        turn = as_list(memory.properties.get("turn"))
        moments = {mark for mark in turn if mark.startswith(ledger.MOMENT)}
        is_from_it_alone = heard.passage_marks()[0] in turn and moments <= set(heard.moments) and not memory.confirmed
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
    marks = [heard.mark(scope), *heard.passage_marks(), *heard.home_marks(), *heard.moments, *heard.scopes]
    if heard.home and _already_heard(plan, heard, heard.home.scope):
        return None
    if known := _already_heard(plan, heard, scope):
        turn = as_list(known.properties.get("turn"))
        if known.is_ours and known.path not in plan.store.unwritable and not set(marks) <= set(turn):
            known = plan.edit(known, turn=list(dict.fromkeys(turn + marks)))
        # "Remember that" may come one capture after what it points at.
        if not (statement.why == ASKED and known.holds and known.layer is not Layer.LONG and known.text == heard.text):
            return None
    given = {"kind": statement.kind, "layer": layer, "source": source, "why": statement.why, "private": private}
    return remember(plan, heard.text, given, said=heard.said, proposed=proposed, turn=marks)


def is_forgotten(plan: Plan, heard: Heard, scope: str | None) -> bool:
    entries = plan.store.ledger
    if not entries.isdisjoint(map(ledger.erased, heard.moments)):
        return True
    scopes = [scope, heard.home.scope] if heard.home else [scope]
    wordings = (heard.text, heard.statement.text)
    forgot = entries.intersection(ledger.forgot(wording, each) for wording in wordings for each in scopes)
    is_forgotten_here = forgot or any(_is_hidden(plan, heard.mark(each), [ledger.scope_mark(each)]) for each in scopes)
    below = [heard.mark(f"below {each}") for each in scopes]
    if not (is_forgotten_here or any(_is_hidden(plan, mark, heard.scopes) for mark in below)):
        return False
    if heard.statement.why != ASKED:
        return True
    # A request counts again if it is known to be new.
    if heard.said is None:
        return not heard.is_live or _is_hidden(plan, heard.passage_marks()[0], heard.scopes)
    last_forgotten = max(ledger.times_of(forgot, entries), default=math.inf if is_forgotten_here else 0)
    return heard.said.timestamp() <= last_forgotten or _is_hidden(plan, heard.moments[0], heard.scopes)


def hidden_in(plan: Plan, found: Iterable[Heard], *scopes: str | None) -> set[str]:
    """The marks of the passages that a chat's note, in the viewer's scope, must leave out."""
    forgotten = (heard for heard in found if any(is_forgotten(plan, heard, scope) for scope in scopes))
    earlier = ledger.hidden_marks(plan.store.ledger).get(ledger.scope_mark(plan.viewer.scope), [])
    return {*map(ledger.turn_mark, earlier), *(mark for heard in forgotten for mark in heard.passage_marks())}


def _is_hidden(plan: Plan, mark: str, scopes: list[str]) -> bool:
    return any(ledger.hide(mark, scope) in plan.store.ledger for scope in scopes)


def _is_refused_in_doubt(plan: Plan, heard: Heard) -> bool:
    """Whether a request was left out that is not, for certain, the one whose memory was removed."""
    if heard.statement.why != ASKED or not is_forgotten(plan, heard, plan.viewer.scope):
        return False
    old = [ledger.erased(each) in plan.store.ledger or _is_hidden(plan, each, heard.scopes) for each in heard.moments]
    return not (old and all(old)) and not plan.store.find(f"turn={heard.mark(plan.viewer.scope)}")


def _turns_by_statement(messages: list[dict[str, object]]) -> dict[str, list[int]]:
    """Every turn that says each. Given a whole chat, `statements` leaves out the repeats."""
    found: dict[str, list[int]] = {}
    for at, message in enumerate(messages):
        for statement in statements([message]):
            found.setdefault(statement.text.casefold(), []).append(at)
    return found


def _already_heard(plan: Plan, heard: Heard, scope: str | None) -> Memory | None:
    """A memory that has taken this in. With no time to go by, the same words around it mean the same message."""
    store, wording = plan.store, plain(heard.text)
    replaced = [each for each in store.find("superseded") if plain(each.original or each.text) == wording]
    statement_mark, passage_mark = heard.mark(scope), heard.passage_marks()[0]
    for memory in (*store.find(f"turn={statement_mark}"), *replaced):
        if memory.scope != scope:
            continue
        turn = as_list(memory.properties.get("turn"))
        if heard.said is None:
            is_known = passage_mark in turn or not turn
        else:
            last_heard = max(memory.confirmed or memory.created, memory.valid_until or memory.created)
            is_same = passage_mark in turn or wording == plain(memory.original or memory.text)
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
    turns = []
    for number, message in enumerate(messages, 1):
        if not isinstance(message, Mapping) or not isinstance(message.get("role"), str):
            raise VaultError(f"Message {number} has no role. {_SHAPE}")
        if turn := message_turn(message, _time(message.get("time"), f"The time of message {number}")):
            turns.append(turn)
    return turns


def _time(given: object, name: str) -> datetime | None:
    if isinstance(given, int | float) and 0 < given < 1e11:
        return datetime.fromtimestamp(given).astimezone()
    return as_time(given, name) if given else None  # type: ignore[arg-type]  # it refuses other types


def _as_messages(turns: list[Turn]) -> list[dict[str, object]]:
    return [{"role": turn.role, "content": turn.text if turn.role == "user" else ""} for turn in turns]
