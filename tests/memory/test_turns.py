"""Vaults hold these digests, so they must never change."""

from datetime import UTC, datetime

from vaultmem.index.columns import key_term
from vaultmem.memory import turns
from vaultmem.memory.turns import TurnId

NOON = datetime(2026, 3, 14, 12, tzinfo=UTC)


def turn_in(scope, said=NOON):
    statement = turns.statement_digest("I live in Ghent.", scope)
    moments = [turns.moment_digest(said, scope)]
    return TurnId.new(statement, [turns.words_digest(7)], moments, [turns.scope_digest(scope)])


def test_a_turn_is_written_as_vaults_already_hold_it():
    assert turn_in("me").as_property() == [
        "t596364d8d560c42e",
        "t0000000000000007",
        "m6605ea3969de6155",
        "s67cb2dffa01f7bdc",
    ]


def test_the_digest_of_a_scope_is_the_term_by_which_the_index_finds_its_notes():
    assert turns.number_in(turns.scope_digest("me/thesis")) == key_term("scope=me/thesis")


def test_joined_turns_keep_their_order_and_can_be_told_apart():
    first, later = turn_in("me"), turn_in("me", NOON.replace(hour=13))
    both = TurnId.of({"turn": first.joined(later).as_property()})
    assert both.digests == [*first.digests, *later.moments]
    assert both.includes(later) and not first.includes(later)
    assert (both.words, both.scopes(None)) == (first.words, [turns.scope_digest("me")])


def test_a_turn_is_hidden_only_in_the_scope_of_its_chat():
    turn = turn_in("me")
    entries = frozenset(turn.hiding_entries(None))
    assert turns.is_hidden(entries, turn.statement, turn.scopes(None))
    assert not turns.is_hidden(entries, turn.statement, [turns.NO_SCOPE])
    assert turns.hidden_passages(entries) == {turns.scope_digest("me"): [7, turns.number_in(turn.statement)]}
