"""Every route to an agent or a scope withholds the same text, and the owner still gets all of it."""

import asyncio
import json
import random
import subprocess

import pytest
from support import cli, cli_json, commit_all, git, texts, write

from vaultmem import Vault
from vaultmem.results import as_data
from vaultmem.text.asides import without_asides

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
# Each form of withheld text, with the word that must not get out.
WITHHELD = [
    ("%% zarnoq %%", "zarnoq"),
    ("<!-- zarnoq -->", "zarnoq"),
    ("<Private>zarnoq</PRIVATE>", "zarnoq"),
    ("my bank PIN is 4821", "4821"),
    (TOKEN, TOKEN),
]
HANDLES = {"agent": lambda vault: vault.for_agent("cursor"), "scope": lambda vault: vault.scoped("ana")}


def everything(handle):
    """All that a handle gives about the boat, as one text."""
    memories = handle.memories()
    results = [
        handle.recall("boat mooring", 50, history=True),
        handle.read("Boat.md", after=40),
        handle.about("Boat"),
        handle.suggest("The boat has a mooring at the pier."),
        handle.context("boat mooring"),
        handle.context(),
        handle.review(),
        handle.history(),
        handle.status(),
        handle.dream(dry_run=True),
        handle.dream(dry_run=True).diff,
        memories,
        [(handle.get(each.id), handle.why(each.id), each.properties) for each in memories],
    ]
    return json.dumps(as_data(results), ensure_ascii=False)


def memory_file(id, text, more=""):
    return f"---\nid: {id}\nlayer: long\nkind: semantic\ncreated: 2026-01-01\n{more}---\n{text}\n"


@pytest.mark.parametrize("reader", HANDLES)
@pytest.mark.parametrize(("withheld", "word"), WITHHELD)
def test_no_route_gives_withheld_text(vault, root, reader, withheld, word):
    head = f'---\ntitle: "Boat {withheld}"\naliases:\n  - "Skiff {withheld}"\nberth: "{withheld}"\n---\n'
    properties = f'why: "Asked {withheld}"\nsource: "Harbour {withheld}"\nstale: "old {withheld}"\n'
    name = f"boat-mooring-{word.lower().replace('_', '-')[:30]}-abcd2345"
    files = {
        "Boat.md": f"{head}## Mooring {withheld}\n\nThe boat has a mooring at the pier, {withheld}\n",
        "Boat mooring.md": f'---\nmooring: "boat {withheld}"\n---\n',
        "Dated.md": f'---\ncreated: "1/2/26 {withheld}"\n---\nA day.',
        "Boat.ipynb": json.dumps({"cells": [{"cell_type": "markdown", "source": [f"Boat mooring {withheld}"]}]}),
        f"memory/{name}.md": memory_file("abcd2345", f"The boat mooring is paid, {withheld}", properties),
    }
    write(root, files)
    given = everything(HANDLES[reader](vault))
    assert word.lower()[-6:] not in given.lower() and name not in given
    assert "mooring at the pier" in given and "mooring is paid" in given
    assert word in everything(vault) and word not in vault.context("boat mooring").text


@pytest.mark.parametrize("model", ["small_model", "no_model"])
@pytest.mark.parametrize(("withheld", "word"), WITHHELD[:4])
def test_a_search_confirms_no_guess(root, tmp_path, request, model, withheld, word):
    request.getfixturevalue(model)

    def answers(folder, aside):
        write(folder, {"Boat.md": f"---\ncreated: 2026-01-01\n---\nThe boat is blue, {aside}\n\nIt leaks.\n"})
        agent = Vault(folder, now="2026-02-01").for_agent("cursor")
        found = [agent.recall(word), agent.recall(f"boat {word}"), agent.recall(word[:-1]), agent.about(word)]
        return as_data([*found, agent.suggest(word)])

    other = withheld.replace(word, "9377" if word.isdigit() else "wimble")
    assert answers(root, withheld) == answers(tmp_path / "other", other)
    assert Vault(root).recall(word)


def test_links_and_tags_in_a_comment_lead_nowhere(vault, root):
    write(root, {"Boat.md": "The boat is blue. %% Sell it to [[Zarnoq]] #divorce %%\n"})
    agent = vault.for_agent("cursor")
    assert not agent.recall("boat", tags="divorce") and not agent.recall("boat", about="Zarnoq")
    assert not agent.about("Boat").neighbours and not agent.about("Zarnoq").mentions
    assert vault.recall("boat", tags="divorce") and vault.about("Boat").neighbours


@pytest.mark.parametrize("withheld", ["my wifi password is sunflower.", "%% sunflower\n\n## More\n\nsunflower %%"])
def test_a_cut_between_passages_uncovers_nothing(vault, root, withheld):
    write(root, {f"{at}.md": f"{'boat ' * at}{withheld} {'Rope is dear ' * 40}\nLast line." for at in range(90, 125)})
    agent = vault.for_agent("cursor")
    for at in range(90, 125):
        given = agent.read(f"{at}.md", after=40)
        assert "sunflower" not in str(texts(given)) and given[-1].text.endswith("Last line.")


def test_passages_keep_their_lines_and_the_index_follows_edits(vault, root):
    write(root, {"Boat.md": "\ufeffOne.\r\n%%\r\nzarnoq\r\n\r\n%%\r\n\r\nTwo.\r\n", "Car.md": "Red %% zarnoq %%"})
    agent = vault.for_agent("cursor")
    assert [(hit.line, hit.text) for hit in agent.read("Boat.md")] == [(1, "One."), (7, "Two.")]
    assert vault.status().notes == 2
    commit_all(root)
    write(root, {"Boat.md": "Now zarnoq is no secret.\n"})
    assert texts(agent.recall("zarnoq"))[0] == "Now zarnoq is no secret."
    assert texts(agent.read("Car.md")) == ["Red"]
    assert len([hit for hit in vault.recall("zarnoq", known_at="2999-01-01") if "zarnoq" in hit.text]) == 2


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a %%x%% b %% y %%", "a b"),
        ("a\n%% x\n\ny", "a\n\n\n"),
        ("a <!-- x\ny", "a\n"),
        ("`%%time` and `<!-- b -->` %% x %%", "`%%time` and `<!-- b -->`"),
        ("```\n%% a\n```\nb %% x %%", "```\n%% a\n```\nb"),
        ("> ~~~py\n> %%time\n> ~~~\nb", "> ~~~py\n> %%time\n> ~~~\nb"),
        ("```\nopen\n\n%% x %%", "```\nopen\n\n"),
        ("%% ` %% a `b`", " a `b`"),
        ("%% try `%%time` x %% a", " a"),
        ("%%\n```\nx\n```\n%%a", "\n\n\n\na"),
        ("50% of 20%", "50% of 20%"),
        ("a <private>x <PRIVATE>y</private> z</Private > b", "a [private] b"),
        ('a <private why="w">x\n\ny', "a [private]\n\n"),
        ("x</private> a", "[private] a"),
        ("use `<private>` or <private key>", "use `<private>` or <private key>"),
        ("```\n<private>x</private>\n```", "```\n[private]\n```"),
        ("<private>x %% y</private> z %% a", "[private] a"),
    ],
)
def test_what_counts_as_set_aside(text, shown):
    assert without_asides(text) == shown


def test_setting_aside_keeps_every_line():
    pieces = ["%%", "<!--", "-->", "<private>", "</private>", "`", "```", "\n", "\n", " ", "word"]
    choose = random.Random(3)
    for _ in range(3000):
        text = "".join(choose.choices(pieces, k=12))
        assert without_asides(text).count("\n") == text.count("\n"), text


def test_what_a_write_gives_back_is_gated_too(vault, root):
    ana = vault.scoped("ana")
    write(root, {"memory/home-abcd2345.md": memory_file("abcd2345", "I live in Porto. %% zarnoq %%", "scope: ana\n")})
    results = [ana.confirm("abcd2345"), ana.update("abcd2345", ana.get("abcd2345").text)]
    assert "zarnoq" in vault.get("abcd2345").text
    moved = ana.remember("I live in Ghent.", supersedes="abcd2345")
    results += [moved, ana.why(moved.id), report := ana.forget("abcd2345"), report.diff]
    assert "Porto" in str(as_data(results)) and "zarnoq" not in str(as_data(results))


def test_the_server_gives_what_the_library_gives(vault, root):
    from mcp import Client

    from vaultmem.agents.server import Server

    write(root, {"Boat.md": "# Boat %% zarnoq %%\n\nThe boat is blue. <private>zarnoq</private> My PIN is 4821.\n"})
    calls = {"recall": {"query": "boat"}, "about": {"name": "Boat"}, "read": {"path": "Boat.md"}}

    async def replies():
        async with Client(Server(vault)) as client:
            return [(await client.call_tool(name, arguments)).content[0].text for name, arguments in calls.items()]

    for reply in asyncio.run(replies()):
        assert "blue" in reply and "zarnoq" not in reply and "4821" not in reply


def test_a_hook_quotes_no_comment_and_every_door_shows_the_same_label(vault, root):
    decision = "We decided to store the sensor readings in Parquet files"
    disputed = memory_file("abcd2345", f"{decision}. %% zarnoq %%", "disputed_by: [efgh2345]\n")
    newer = memory_file("efgh2345", "Everything goes into Postgres.")
    write(root, {"memory/parquet-abcd2345.md": disputed, "memory/postgres-efgh2345.md": newer})
    commit_all(root)
    cli(root, "hooks", "install")
    write(root, {"Plan.md": f"{decision} again. %% wimble %%\n"})
    git(root, "add", "Plan.md")
    hook = subprocess.run(["git", "commit", "-m", "Plan"], cwd=root, capture_output=True, text=True).stderr
    assert decision in hook and "zarnoq" not in hook

    from vaultmem.agents import replies
    from vaultmem.jupyter.html import as_html

    memory, label = vault.get("abcd2345"), "disputed by a newer memory"
    hits = [vault.recall("Parquet"), vault.suggest(decision)]
    results = [memory, vault.why(memory.id), *(hit for found in hits for hit in found if hit.id == memory.id)]
    assert [as_data(each)["label"] for each in results] == [label] * 4
    assert cli_json(root, "get", memory.id)["label"] == label
    doors = [hook, vault.context().text, replies.memory(memory), repr(vault.review())]
    doors += [cli(root, "suggest", "-", stdin=decision).stdout, *map(as_html, results), *map(repr, results)]
    assert all(label in door for door in doors)
