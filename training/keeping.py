"""Training the adapter that says which clauses of a message are worth keeping, and as what."""

import csv
import json
import lzma
import random
import re
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch
from fitting import fit
from network import Network
from torch.nn import functional

from vaultmem.models.reader import inputs
from vaultmem.models.reader.inputs import BEGINS, GOES_ON, NOTHING, Before, Window, message_windows
from vaultmem.models.reader.vocabulary import Vocabulary
from vaultmem.text.clauses import clauses_of
from vaultmem.text.messages import typed_text
from vaultmem.text.words import digest

PASSES = 3
LAST_RATE = 5e-4
FACTS_IN_A_PASS = 1100  # of those that were written for the other adapter
UNKNOWN = -100
_SPAN = r"\{([fredt])([pw])(s?)\|([^{}]*)\}"
_SORT_CODES = "fredt"
_SCARCE = ("talks/german-*", "talks/chatter-*", "talks/voices-*")
_TELLS_OF_THE_PAST = r"\bI(?:'ve)? (?:just|recently|\w+ed|been|was|had|got|went|made|bought|saw|took)\b"
_ABOUT_SELF = r"(?i)I(?:'m| am| live| work| have| drive| speak)\b|my name|ich (?:bin|wohne|arbeite)"
_SHORT_LEAD_INS = ([], [], [], [], [], ["No,"], ["No."], ["Yes,"], ["Well,"], ["Hi,"], ["Actually,"])
_GREETINGS = (("Hi", "Hi! How can I help?"), ("hello", ""), ("thanks", "Any time."), ("ok", "Anything else?"))
_LEAD_INS = ([], [], ["By the way,"], ["By the way,"], ["Also,"], ["Speaking of which,"])
_MOST_CLAUSES = 14  # of a real prompt


class Label(NamedTuple):
    place: int = NOTHING
    sort: int = UNKNOWN
    personal: int = UNKNOWN
    sensitive: int = UNKNOWN


class Message(NamedTuple):
    before: Before
    clauses: list[str]
    labels: list[Label]
    takes_back: bool = False

    @property
    def text(self) -> str:
        return " ".join(self.clauses)

    @property
    def is_kept(self) -> bool:
        return any(label.place != NOTHING for label in self.labels)


class Example(NamedTuple):
    window: Window
    labels: list[Label]
    takes_back: bool


def is_trained_on(prompt: str) -> bool:
    """Half of the real prompts are left for measuring."""
    return digest(prompt) % 2 == 0


def train(base: Path, data: Path, public: Path, vocabulary: Vocabulary, rng: random.Random) -> Network:
    network = Network(base, inputs.KEEP_OUTPUTS)
    written = [message for file in sorted(data.glob("talks/*.txt")) for message in _talks(file)]
    written += _table(data / "keep.tsv")
    seen_twice = [file for pattern in _SCARCE for file in sorted(data.glob(pattern))]
    again = [message for file in seen_twice for message in _talks(file)]
    bare_facts = [fact for file in sorted(data.glob("facts/*.txt")) for fact in _facts(file)]
    prompts = _real_prompts(public / "prompts-dev.json.xz")
    print(f"{len(written)} written messages, {len(prompts)} real prompts")
    openings = [message for message in written if not message.before.last_message]
    facts = [message for message in openings if message.is_kept]
    rules = [message for message in facts if any(label.personal == 0 for label in message.labels)]
    requests = [message for message in openings if not message.is_kept and len(message.clauses) == 1]
    questions = [message for message in requests if message.text.endswith("?")]
    replies = [message.before.reply for message in written if message.before.reply]

    def in_company(message: Message) -> Message:
        """A conversation may turn to anything, and earlier messages are not always sent along."""
        draw = rng.random()
        if message.before.last_message:
            is_alone = draw < 0.15 and message.is_kept
            return message._replace(before=Before()) if is_alone else message
        if draw < 0.45:
            first = rng.choice(facts).text if draw < 0.25 else ""
            reply = rng.choice(replies) if rng.random() < 0.4 else ""
            return message._replace(before=Before(first, rng.choice(rng.choice([facts, prompts])).text, reply))
        return message

    def examples_for(_: int) -> list[Example]:
        in_passing = [_said_within(rng.choice(prompts), rng.choice(rules), rng) for _ in range(len(prompts) // 4)]
        alone = rng.sample(bare_facts, FACTS_IN_A_PASS)
        with_question = [_said_within(rng.choice(questions), fact, rng) for fact in alone[::2]]
        messages = map(in_company, [*written, *again, *prompts, *in_passing, *alone[1::2], *with_question])
        return [example for message in messages for example in _examples(_varied(message, rng), vocabulary)]

    fit(network, PASSES, examples_for, lambda each: len(each.window.ids), partial(_loss, network), rng)
    train_on_plain_facts(network, data, public, vocabulary, rng)
    return network


def train_on_plain_facts(
    network: Network, data: Path, public: Path, vocabulary: Vocabulary, rng: random.Random
) -> None:
    """Among so many look-alikes, a reader grows shy of plain facts, of several in a row, and of small events."""
    written = [message for file in sorted(data.glob("talks/*.txt")) for message in _talks(file)]
    chatter = [message for file in sorted(data.glob("talks/chatter-*")) for message in _talks(file)]
    prompts = _real_prompts(public / "prompts-dev.json.xz")
    facts = [fact for file in sorted(data.glob("facts/*.txt")) for fact in _facts(file)]
    labelled = [each for each in written if all(label.place != NOTHING for label in each.labels)]
    plain = [each for each in facts + labelled * 2 if re.match(r"(?i)(?:I|we|my|our|ich)\b[^,.]{4,45}\.?$", each.text)]
    asides = (data / "asides.txt").read_text("utf-8").splitlines()
    everyday = [message for file in sorted(data.glob("talks/everyday-*")) for message in _talks(file)]
    long = [each for each in everyday if not each.is_kept and len(each.text.split()) > 22 and "?" in each.text]
    polite = [each for each in long if each.text[0].isupper() and not re.search(_TELLS_OF_THE_PAST, each.text)]
    others = [each for each in written if each in polite or each not in long]

    about_self = [each for each in plain if re.match(_ABOUT_SELF, each.text)]
    harmless = [each for each in written if each.is_kept and each.before.last_message]

    def several(count: int) -> Message:
        chosen = rng.sample(rng.choice([plain, about_self]), count)
        clauses = [f"{each.text[0].upper()}{each.text[1:].rstrip('.')}." for each in chosen]
        lead_in = rng.choice(_SHORT_LEAD_INS)
        labels = [Label()] * len(lead_in) + [each.labels[0] for each in chosen]
        greeting = Before("", *rng.choice(_GREETINGS))
        before = rng.choice([Before(), greeting, rng.choice(harmless).before, rng.choice(harmless).before])
        return Message(before, lead_in + clauses, labels)

    def examples_for(_: int) -> list[Example]:
        messages = [several(rng.choice([1, 1, 1, 2, 3])) for _ in range(750)]
        messages += [_with_aside(rng.choice(polite), aside, rng) for aside in asides * 4]
        messages += [*chatter * 2, *rng.sample(others, 2200), *rng.sample(prompts, 250)]
        return [example for message in messages for example in _examples(_varied(message, rng), vocabulary)]

    fit(network, 1, examples_for, lambda each: len(each.window.ids), partial(_loss, network), rng, rate=LAST_RATE)


def _loss(network: Network, batch: list[Example]) -> torch.Tensor:
    hidden = network([example.window.ids for example in batch])
    states = [hidden[row, clause].mean(0) for row, example in enumerate(batch) for clause in example.window.clauses]
    scores = network.scores(torch.stack(states))
    place, sort, personal, sensitive = torch.tensor([label for example in batch for label in example.labels]).T
    loss = functional.cross_entropy(scores[:, inputs.PLACE], place, reduction="sum", label_smoothing=0.005)
    loss += 0.4 * functional.cross_entropy(scores[:, inputs.SORT], sort, reduction="sum", ignore_index=UNKNOWN)
    loss += 0.4 * _yes_or_no(scores[:, inputs.PERSONAL], personal)
    loss += 0.6 * _yes_or_no(scores[:, inputs.SENSITIVE], sensitive)
    takes_back = torch.tensor([int(example.takes_back) for example in batch])
    loss += _yes_or_no(network.scores(hidden[:, 0])[:, inputs.TAKES_BACK], takes_back)
    return loss / 40


def _yes_or_no(scores: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    known = labels != UNKNOWN
    return functional.binary_cross_entropy_with_logits(scores[known], labels[known].float(), reduction="sum")


def _examples(message: Message, vocabulary: Vocabulary) -> list[Example]:
    examples = []
    labels = message.labels
    for window in message_windows(vocabulary, message.before, message.clauses):
        count = len(window.clauses)
        if count:
            examples.append(Example(window, labels[:count], message.takes_back))
        labels = labels[count:]
    return examples


def _talks(file: Path) -> list[Message]:
    messages = []
    for conversation in re.split(r"\n\s*\n", file.read_text("utf-8")):
        said: list[str] = []
        reply = ""
        for line in conversation.splitlines():
            speaker, marked = line[:2], line[2:].strip().replace("\\n", "\n")
            if speaker == "A:":
                reply = marked
            elif speaker in ("U:", "U!"):
                text = typed_text(re.sub(_SPAN, r"\4", marked))
                before = Before.of(said, reply)
                clauses = [clause.text for clause in clauses_of(text)]
                messages.append(Message(before, clauses, _labels(clauses, marked), speaker == "U!"))
                said.append(text)
                reply = ""
    return [message for message in messages if message.clauses]


def _labels(clauses: list[str], marked: str) -> list[Label]:
    labels = [Label()] * len(clauses)
    for sort, whose, sensitive, words in re.findall(_SPAN, marked):
        span, place = _bare(words), BEGINS
        for at, clause in enumerate(map(_bare, clauses)):
            if clause and labels[at].place == NOTHING and (span.startswith(clause) or (span and span in clause)):
                labels[at] = Label(place, _SORT_CODES.index(sort), int(whose == "p"), int(bool(sensitive)))
                span = span.removeprefix(clause) if span.startswith(clause) else ""
                place = GOES_ON
    return labels


def _bare(text: str) -> str:
    return "".join(re.findall(r"\w+", text.lower()))


def _table(file: Path) -> list[Message]:
    """Each of these is one statement or none, of no stated sort."""
    messages = []
    with file.open(encoding="utf-8") as lines:
        for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
            clauses = [clause.text for clause in clauses_of(row["text"])]
            labels = [Label()] * len(clauses)
            if row["label"] == "keep":
                labels = [Label(GOES_ON if at else BEGINS) for at in range(len(clauses))]
            messages.append(Message(Before(), clauses, labels))
    return [message for message in messages if message.clauses]


def _facts(file: Path) -> list[Message]:
    """The first statement of each thread, and those that replace one."""
    messages = []
    for line in file.read_text("utf-8").splitlines():
        lasting = re.split(r" (?:=>|~>) ", line.split(" ++ ")[0])
        for text in lasting:
            clauses = [clause.text for clause in clauses_of(text)]
            labels = [Label(GOES_ON if at else BEGINS) for at in range(len(clauses))]
            messages.append(Message(Before(), clauses, labels))
    return [message for message in messages if message.clauses and not message.text.startswith("User")]


def _real_prompts(file: Path) -> list[Message]:
    """Those that hold nothing to keep."""
    with lzma.open(file) as opened:
        texts = [each["text"] for each in json.load(opened) if each["label"] == "nothing"]
    found = ([clause.text for clause in clauses_of(typed_text(text))] for text in filter(is_trained_on, texts))
    shortened = [clauses[:_MOST_CLAUSES] for clauses in found if clauses]
    return [Message(Before(), clauses, [Label()] * len(clauses)) for clauses in shortened]


def _said_within(prompt: Message, rule: Message, rng: random.Random) -> Message:
    """A real prompt with something to keep before or after it, so that its voice alone does not mean "nothing"."""
    prompt = prompt._replace(clauses=prompt.clauses[:4], labels=prompt.labels[:4])
    first, second = rng.sample([prompt, rule], 2)
    last = first.clauses[-1]
    ended = [*first.clauses[:-1], last if last.endswith("?") else last.rstrip(".,") + "."]
    return Message(Before(), ended + second.clauses, first.labels + second.labels)


def _with_aside(request: Message, aside: str, rng: random.Random) -> Message:
    """A polite request, with a small event of the speaker's life between two of its sentences."""
    lead_in = rng.choice(_LEAD_INS)
    text = aside if lead_in else aside[0].upper() + aside[1:]
    own = [clause.text for clause in clauses_of(f"{text}.")]
    labels = [Label()] * len(lead_in)
    labels += [Label(GOES_ON if at else BEGINS, _SORT_CODES.index("d"), personal=1) for at in range(len(own))]
    ends = [at + 1 for at, clause in enumerate(request.clauses) if clause.endswith((".", "?", "!"))]
    at = rng.choice([0, *ends])
    clauses = [*request.clauses[:at], *lead_in, *own, *request.clauses[at:]]
    return Message(request.before, clauses, [*request.labels[:at], *labels, *request.labels[at:]])


def _varied(message: Message, rng: random.Random) -> Message:
    """Capitals and stops must not give the label away."""
    draw = rng.random()
    clauses = list(message.clauses)
    if draw < 0.15:
        clauses = [clause.lower() for clause in clauses]
        clauses[-1] = clauses[-1].rstrip(".") or "."
    elif draw < 0.3:
        clauses[0] = clauses[0][0].upper() + clauses[0][1:]
        clauses[-1] += "." if clauses[-1][-1].isalnum() else ""
    return message._replace(clauses=clauses)
