"""A statement in its place in a chat, and whether the vault has taken it in or forgotten it before."""

import math
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from vaultmem.chats import transcripts
from vaultmem.chats.statements import Statement, possible_statements
from vaultmem.memory import ledger
from vaultmem.memory.model import Memory
from vaultmem.memory.plan import Plan
from vaultmem.memory.turns import (
    TurnId,
    hidden_passages,
    is_hidden,
    moment_digest,
    scope_digest,
    statement_digest,
    words_digest,
)
from vaultmem.notes.chats import Turn
from vaultmem.text.chat_secrets import Said, has_gap
from vaultmem.text.plans import pin_dates
from vaultmem.text.words import plain


class Setting(NamedTuple):
    """Whose chat it is, and where it took place."""

    user_scope: str | None
    project_scope: str | None  # the user's own, if there is no project
    is_live: bool  # False of an imported chat

    @property
    def scopes(self) -> list[str | None]:
        return list(dict.fromkeys([self.project_scope, self.user_scope]))

    @property
    def scope_digests(self) -> list[str]:
        return sorted(map(scope_digest, self.scopes))


class Heard(NamedTuple):
    statement: Statement
    text: str  # with its dates written out
    said: datetime | None
    moments: list[str]  # a digest for each time that the chat says it, which is all that an erasure keeps
    turns: list[Turn]  # its own, and the reply
    setting: Setting
    is_last: bool  # it is in the last thing that the user said

    @property
    def scope(self) -> str | None:
        """Where it is saved."""
        if self.statement.is_personal:
            return self.setting.user_scope
        return self.setting.project_scope

    def statement_digest(self, scope: str | None) -> str:
        return statement_digest(self.statement.text, scope)

    def passage_digests(self) -> list[str]:
        """Its own passage comes first."""
        return transcripts.passage_digests(self.statement.text, self.turns)

    def turn_id(self) -> TurnId:
        own = self.statement_digest(self.scope)
        return TurnId.new(own, self.passage_digests(), self.moments, self.setting.scope_digests)


def as_said(turns: list[Turn]) -> list[Said]:
    return [Said(turn.role, turn.text) for turn in turns]


def placed(plan: Plan, found: Iterable[Statement], turns: list[Turn], setting: Setting) -> list[Heard]:
    """Each statement once, where it weighs most. One with a secret or a private part is left out."""
    sayings: dict[str, list[Statement]] = defaultdict(list)
    for statement in found:
        sayings[statement.text.casefold()].append(statement)
    last = max((at for at, turn in enumerate(turns) if turn.role == "user"), default=None)
    heard = []
    for same in sayings.values():
        statement = max(same, key=lambda each: each.is_request)
        said = transcripts.on_clock(plan, turns[statement.turn].time)
        text = pin_dates(statement.text, (said or plan.now).date())
        if has_gap(statement.text) or has_gap(text):
            continue
        times = [turns[each.turn].time for each in (statement, *same)]
        moments = dict.fromkeys(moment_digest(time, setting.user_scope) for time in times if time)
        exchange = turns[statement.turn : statement.turn + 2]
        heard.append(Heard(statement, text, said, list(moments), exchange, setting, statement.turn == last))
    return heard


def memories_from(plan: Plan, heard: Heard) -> list[Memory]:
    """Those that were made of the same statement, in this chat or another."""
    digests = map(heard.statement_digest, heard.setting.scopes)
    return [memory for digest in digests for memory in plan.catalogue.from_turn(digest)]


def already_heard(plan: Plan, heard: Heard) -> Memory | None:
    """A memory that has taken this in. With no time to go by, the same words around it mean the same message."""
    wording = plain(heard.text)
    passage = heard.passage_digests()[0]
    replaced = [each for each in plan.catalogue.superseded() if plain(each.original or each.text) == wording]
    for memory in (*memories_from(plan, heard), *replaced):
        if memory.scope not in heard.setting.scopes:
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


def is_forgotten(plan: Plan, heard: Heard) -> bool:
    entries = plan.store.ledger
    if not entries.isdisjoint(map(ledger.erased, heard.moments)):
        return True
    scopes = heard.setting.scopes
    wordings = (heard.text, heard.statement.text)
    forgot = entries.intersection(ledger.forgot(wording, scope) for wording in wordings for scope in scopes)
    is_turn_hidden = any(is_hidden(entries, heard.statement_digest(each), [scope_digest(each)]) for each in scopes)
    if not forgot and not is_turn_hidden:
        return False
    if not heard.statement.is_request:
        return True
    # A request counts again if it is known to be new.
    if heard.said is None:
        is_live = heard.is_last and heard.setting.is_live
        return not is_live or is_in_hidden_passage(plan, heard)
    last_forgotten = max(ledger.times_of(forgot, entries), default=math.inf)
    if heard.said.timestamp() <= last_forgotten:
        return True
    return is_hidden(entries, heard.moments[0], heard.setting.scope_digests)


def is_in_hidden_passage(plan: Plan, heard: Heard) -> bool:
    """Another version, or another machine, may have cut other words from the passage of a forgotten memory."""
    return is_hidden(plan.store.ledger, heard.passage_digests()[0], heard.setting.scope_digests)


def is_refused_in_doubt(plan: Plan, heard: Heard) -> bool:
    """Whether a request was left out that is not, for certain, the one whose memory was removed."""
    if not heard.statement.is_request or not is_forgotten(plan, heard):
        return False
    entries = plan.store.ledger
    scopes = heard.setting.scope_digests
    removed = [ledger.erased(each) in entries or is_hidden(entries, each, scopes) for each in heard.moments]
    if removed and all(removed):
        return False
    return not memories_from(plan, heard)


def hidden_in(plan: Plan, turns: list[Turn], setting: Setting) -> set[str]:
    """The digests of the passages that a chat's note must leave out."""
    entries = plan.store.ledger
    if not any(entry.startswith((ledger.FORGOT, ledger.HIDE, ledger.ERASED)) for entry in entries):
        return set()
    earlier = hidden_passages(entries).get(scope_digest(setting.project_scope), [])
    hidden = set(map(words_digest, earlier))
    for heard in placed(plan, possible_statements(as_said(turns)), turns, setting):
        if is_forgotten(plan, heard):
            hidden.update(heard.passage_digests())
    return hidden
