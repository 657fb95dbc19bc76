"""The training loop that both adapters share."""

import random
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

import torch
from network import Network
from torch import Tensor

Example = TypeVar("Example")

TOKENS_IN_A_STEP = 900
RATE = 1.2e-3


def fit(
    network: Network,
    passes: int,
    examples_for: Callable[[int], Sequence[Example]],
    length_of: Callable[[Example], int],
    loss_of: Callable[[list[Example]], Tensor],
    rng: random.Random,
    rate: float = RATE,
) -> None:
    """`examples_for` is asked before each pass, so it can vary them or mine the network's mistakes."""
    optimizer = torch.optim.AdamW(network.parameters(), rate, weight_decay=0.01, fused=True)
    for number in range(passes):
        began = time.monotonic()
        network.eval()
        steps = batches(examples_for(number), length_of, rng)
        network.train()
        total = 0.0
        for at, batch in enumerate(steps):
            done = (number + (at + 1) / len(steps)) / passes
            optimizer.param_groups[0]["lr"] = rate * min(done / 0.05, (1.02 - done) / 0.97)
            loss = loss_of(batch)
            optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
            optimizer.step()
            total += loss.item()
        seconds = time.monotonic() - began
        print(f"pass {number + 1}: {len(steps)} steps, loss {total / len(steps):.3f}, {seconds:.0f} s", flush=True)
    network.eval()


def batches(
    examples: Sequence[Example], length_of: Callable[[Example], int], rng: random.Random
) -> list[list[Example]]:
    """Examples of like length go together, so that little is padding."""
    found: list[list[Example]] = [[]]
    for example in sorted(examples, key=lambda each: length_of(each) * rng.uniform(0.92, 1.08)):
        if (len(found[-1]) + 1) * length_of(example) > TOKENS_IN_A_STEP:
            found.append([])
        found[-1].append(example)
    rng.shuffle(found)
    return found
