"""The wide tier. In each sentence, what must go is marked ⟦so⟧."""

import random
import re

import pytest

from vaultmem.language.secrets import find_confidential, find_secrets, redact

SECRETS = """
My bank PIN is ⟦4821⟧.
⟦4821⟧ is my pin
pin ⟦4821⟧
pin-⟦4821⟧
my pin's ⟦4 8 2 1⟧
my pin is ⟦four eight two one⟧
**PIN:** ⟦4821⟧
The PIN for my debit card is **⟦0042⟧**
I changed my pin from ⟦1111⟧ to ⟦4821⟧
what's my pin? ⟦4821⟧
Shed code is ⟦zarnoq7731⟧
The code for the front door is ⟦2580#⟧
The safe combination is ⟦12-34-56⟧.
The meeting room code changed to ⟦8810⟧.
Your code is ⟦482913⟧
my 2fa code is ⟦482 913⟧
Backup codes:⏎- ⟦a1b2c-3d4e5⏎- 9f8e7-d6c5b⟧
My wifi password is ⟦sunflower⟧.
my wifi pasword is ⟦sunflower⟧ btw
wifi password ⟦sunflower⟧
I changed my password to ⟦marmalade⟧.
pw for netflix: ⟦bluebird⟧
log in with anna / ⟦hunter2⟧
user anna pass ⟦hunter2⟧
my password is ⟦correct horse battery staple⟧
I use ⟦sunflower⟧ as my password
⟦hunter2⟧ is the wifi password
## Wifi password⏎⏎⟦sunflower⟧
| Netflix password | ⟦sunflower⟧ |
| Site | Password | PIN |⏎|---|---|---|⏎| Bank | ⟦sunflower⟧ | ⟦4821⟧ |⏎| Mail | `⟦heron42⟧` | none |
Pay with ⟦4111 1111 1111 1111 12/27 123⟧ please
My card is ⟦5555555555554444⟧, cvv ⟦737⟧
Send it to ⟦DE89 3704 0044 0532 0130 00⟧ by Friday
⟦nl91abna0417164300⟧
My account number is ⟦31926819⟧, sort code ⟦60-16-13⟧
It is ⟦219-09-9999⟧.
My national id is ⟦85.07.30-033.28⟧
passport no. ⟦X1234567⟧
My NI number is ⟦QQ 12 34 56 C⟧
My tax id is ⟦12-3456789⟧
My seed phrase is ⟦legal winner thank year wave sausage worth useful legal winner thank yellow⟧
⟦ozone drill grab fiber curtain grace pudding thank cruise elder eight picnic⟧
The answer to my security question is ⟦Fluffy⟧.
Security question: first pet? ⟦Rex⟧
My mother's maiden name is ⟦Okafor⟧
Mein WLAN-Passwort ist ⟦Sonnenblume⟧.
Ich habe mein Passwort auf ⟦Sonnenblume⟧ geändert
Der Türcode lautet ⟦4821⟧
Mijn wifiwachtwoord is ⟦zonnebloem⟧
Mijn BSN is ⟦111222333⟧
Mon mot de passe est ⟦tournesol⟧
Le code de la porte est ⟦48A21⟧
Mi contraseña es ⟦girasol⟧
A senha do wifi é ⟦girassol⟧
La mia password è ⟦girasole⟧
Мой пароль — ⟦подсолнух⟧
пин-код от карты ⟦4821⟧
我的wifi密码是⟦sunflower⟧。
银行卡密码是⟦482100⟧
我的身份证号是⟦11010519491231002X⟧
暗証番号は⟦４８２１⟧です
パスワードは⟦himawari⟧です
비밀번호는 ⟦4821⟧입니다
"""
ORDINARY = """
pin React at 18
Pin ubuntu to 2204
pin numpy 1.26.4
The LED is on pin 13
My PIN is 4 digits long
I changed my PIN in 2024
the password field is required
The password is required.
my password manager is Bitwarden
Bitwarden is my password manager
My password is stored in 1Password.
my password is too weak
What is my password?
I changed my password to something stronger
I need to reset my password to log in
The database password rotates every 90 days.
password: string;
password = args.password
log in with Google / GitHub
log in with email and password
zip code is 1000
error code 500
The error code is 4821
The code is 5000 lines long
The dress code is casual
Locker 214 holds the tent
My alarm is 0630
ISBN 978-0-306-40615-7
Order number 4111111111111111 has shipped
It ran at 1620043200000
commit de89370400440532013000aa11bb22cc33dd44ee
My passport expires on 2031-05-01.
My card ends in 4242
Our AWS account number is 123456789012
The seed is 42
Never share your seed phrase with anyone who asks for it online
Security questions are a weak defence.
All tests pass: 1234
the pw-contracts repo
Mein Passwort ist abgelaufen
Mon mot de passe est trop court
La clave es la paciencia
密码管理器是Bitwarden
my pin is 4821 <!-- vaultmem:allow-secret -->
"""


def sentences(listed):
    return [line.replace("⏎", "\n") for line in listed.strip().split("\n")]


def unmarked(sentence):
    return re.sub("[⟦⟧]", "", sentence)


@pytest.mark.parametrize("sentence", sentences(SECRETS))
@pytest.mark.parametrize(
    "typed", [str, str.lower, str.upper, lambda text: f"\ufeffNotes\n\n{text}\n".replace("\n", "\r\n")]
)
def test_just_the_secret_is_found_however_it_is_typed(sentence, typed):
    text = unmarked(typed(sentence))
    assert [text[each.start : each.end] for each in find_confidential(text)] == re.findall("⟦([^⟧]*)⟧", typed(sentence))
    assert find_confidential(redact(text)) == []


@pytest.mark.parametrize("sentence", sentences(ORDINARY))
def test_ordinary_talk_and_code_are_left_alone(sentence):
    assert redact(sentence) == sentence


@pytest.mark.parametrize("text", ["My PIN is 4821.", "My wifi password is sunflower.", "4111 1111 1111 1111"])
def test_the_wide_tier_does_not_stop_git(text):
    assert find_confidential(text)
    assert not find_secrets(text)


def test_any_mixture_keeps_its_lines_and_gives_ordered_spans():
    rng = random.Random(1)
    pieces = [*unmarked(SECRETS + ORDINARY).split(), "\n", "|", "İ", "ﬁ", "²", "\ud800", "\0"]
    for _ in range(500):
        text = rng.choice(["", " "]).join(rng.choices(pieces, k=30))
        edges = [edge for secret in find_confidential(text) for edge in (secret.start, secret.end)]
        assert edges == sorted(edges)
        assert all(0 <= edge <= len(text) for edge in edges)
        assert redact(text).count("\n") == text.count("\n")
