import random
import string
import tarfile
from pathlib import Path

import pytest

from vaultmem.text.secrets import find_secrets, redact

VAULTS = Path(__file__).parents[3] / "shared/data/vaults"


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "7" + "".join(random.Random(length).choices(alphabet, k=length - 1))


TOKENS = [
    ("an AWS access key", "AK" + "IA" + noise(16, string.ascii_uppercase)),
    ("a GitHub token", "gh" + "p_" + noise(36)),
    ("a GitHub token", "github" + "_pat_" + noise(82)),
    ("a GitLab token", "gl" + "pat-" + noise(20)),
    ("a Slack token", "xo" + "xb-" + noise(40)),
    ("a Stripe key", "sk" + "_live_" + noise(24)),
    ("an Anthropic key", "sk" + "-ant-api03-" + noise(90)),
    ("an OpenAI key", "sk" + "-proj-" + noise(100)),
    ("an OpenAI key", "sk" + "-" + noise(48)),
    ("a Google key", "AI" + "za" + noise(35)),
    ("an npm token", "np" + "m_" + noise(36)),
    ("a PyPI token", "py" + "pi-Ag" + noise(80)),
    ("a Hugging Face token", "h" + "f_" + noise(34)),
    ("a JSON web token", "ey" + f"J{noise(20)}.ey" + f"J{noise(30)}.{noise(43)}"),
]
BEGIN, END = (f"-----{word} RSA PRIVATE" + " KEY-----" for word in ("BEGIN", "END"))


@pytest.mark.parametrize(("kind", "token"), TOKENS)
@pytest.mark.parametrize("form", ["Use {}.", 'API_KEY="{}"', "密钥是{}。", "Authorization: Bearer {}"])
def test_tokens_are_found_once_wherever_they_stand(kind, token, form):
    text = "First line\r\n" + form.format(token)
    [secret] = find_secrets(text)
    assert (secret.kind, secret.line, text[secret.start : secret.end]) == (kind, 2, token)


@pytest.mark.parametrize(
    ("form", "value"),
    [
        ("password = {}", "hunter2"),
        ("My password is {}.", "Tr0ub4dor&3"),
        ("the password for the guest wifi is “{}”", "correct horse battery"),
        ("**Password:**\xa0{}", "s3cr3t!x"),
        ('{{"db_password": "{}"}}', "plumtreegate"),
        ("export DB_PASS={}", "k9dl2mfa"),
        ("密码：{}", "k9dl2mfa"),
        ("postgres://app:{}@db.internal/app", "p@ss9word"),
        ("curl -H 'Authorization: Bearer {}'", noise(32)),
        ("aws_secret_access_key = {}", noise(40)),
        ("my API key is {}", noise(24)),
    ],
)
def test_a_named_value_is_redacted(form, value):
    assert redact(form.format(value)) == form.format("[redacted]")


@pytest.mark.parametrize(
    "text",
    [
        "Shed code is zarnoq7731",
        "My password is stored in 1Password.",
        "The password is 12-character and the hash is salted.",
        "password = os.environ['DB_PASSWORD_2']",
        "password: ${DB_PASSWORD}",
        "password = self.password2",
        'password = "your-password-1"',
        "password: string;",
        "api_key = <paste the key 1234567>",
        "postgres://user:password@localhost:5432/app",
        "http://localhost:8080/@ana",
        "The secret is patience",
        "token = tokenizer_v2.encode(text)",
        "task-" + noise(40),
        "gh" + "p_" + "x" * 36,
        "AK" + "IAIOSFODNN7EXAMPLE",
        f"A key starts with {BEGIN} and goes on.",
        "password = " + "hunter2  <!-- vaultmem:allow-secret -->",
    ],
)
def test_no_false_alarm(text):
    assert find_secrets(text) == []


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\\n", "\n> "])
@pytest.mark.parametrize("ending", [["Ab==", END], []])
def test_a_private_key_goes_whole_and_lines_keep_their_numbers(newline, ending):
    text = "Before\n" + newline.join([BEGIN, noise(64), noise(63), *ending]) + "\nAfter"
    assert redact(text).split() == ["Before", "[redacted]", "After"]
    assert redact(text).count("\n") == text.count("\n")


def test_redacting_leaves_nothing_to_find():
    rng = random.Random(1)
    pieces = [token for _, token in TOKENS] + ["password =", "token:", "Bearer", "plain words", "\n", "İ"]
    for _ in range(200):
        text = " ".join(rng.choices(pieces, k=8))
        clean = redact(text)
        assert not find_secrets(clean)
        assert not any(token in clean for _, token in TOKENS)
        assert clean.count("\n") == text.count("\n")


@pytest.mark.skipif(not VAULTS.is_dir(), reason="the public vaults are not in ../shared/data")
@pytest.mark.parametrize("name", ["kepano", "garden-en", "garden-zh"])
def test_real_vaults_raise_no_alarm(name):
    with tarfile.open(VAULTS / f"{name}.tar.xz") as tar:
        notes = {member.name: tar.extractfile(member).read().decode() for member in tar if member.name.endswith(".md")}
    assert notes
    assert [(path, secret) for path, text in notes.items() for secret in find_secrets(text)] == []
