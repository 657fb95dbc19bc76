"""The index's quick look misses nothing that the rules find."""

import random
import runpy

from support import PROJECT

from vaultmem.text.secrets import find_confidential
from vaultmem.text.secrets.screening import may_be_confidential

FILLER = "The tide came in over the flats, and the café closed early. " * 20


def examples():
    said = runpy.run_path(str(PROJECT / "tests/text/test_confidential.py"))
    keys = runpy.run_path(str(PROJECT / "tests/text/test_secrets.py"))
    table = "| Bank | PIN |\n|---|---|\n" + "| Some bank or other | none |\n" * 60 + "| Mine | 4821 |"
    key = "\n".join([keys["BEGIN"], *[keys["noise"](64)] * 25, keys["END"]])
    tokens = [token for _, token in keys["TOKENS"]]
    return [*map(said["unmarked"], said["sentences"](said["SECRETS"])), *tokens, table, key, "ftp://ana:p4ss9w@host/x"]


def test_every_kind_of_secret_is_seen_wherever_it_stands():
    for secret in examples():
        for text in (secret, secret.upper(), f"{FILLER}\n\n{secret}\n\n{FILLER}"):
            assert may_be_confidential(text) or not find_confidential(text), secret
    assert not may_be_confidential(FILLER)


def test_so_is_any_mixture_of_their_words():
    choose, pieces = random.Random(2), " ".join(examples()).split()
    for _ in range(1500):
        text = " ".join(choose.choices([*pieces, *["\n", FILLER] * 100], k=12))
        assert may_be_confidential(text) or not find_confidential(text), text
