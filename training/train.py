"""Train the adapter, in one pass over a file of examples.

    python -m training.train EXAMPLES ADAPTER [--start ADAPTER [--halfway]] [--rate RATE] [--bfloat16]

It needs torch and safetensors, which citewatch itself does not.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from training.example import LABELS, Example, is_false, read_examples
from training.network import FROZEN, TopLayers
from vault_audit.judges.local.deberta import Deberta
from vault_audit.judges.local.nli import LocalModel
from vault_audit.judges.local.pair import Encoded, encode, tokenizer_in
from vault_audit.judges.local.settings import LocalSettings

_BATCH = 8
_WARM_UP = 15
_SAVE_EVERY = 20
_MARK_RATE = 3
"""The marks' embeddings start from nothing, so they learn this many times as fast."""


def label_loss(logits: Tensor, example: Example) -> Tensor:
    right = [LABELS.index(label) for label in example.labels]
    return logits.logsumexp(0) - logits[right].logsumexp(0)


def fault_loss(logits: Tensor, example: Example, encoded: Encoded) -> Tensor:
    """The worst token must be at fault in a false claim, and in no other. Known faults also say which."""
    at_fault = torch.tensor(
        [any(start < last and first < end for first, last in example.faults) for start, end in encoded.spans]
    )
    if not is_false(example.labels):
        return functional.softplus(logits.logsumexp(0))
    if not at_fault.any():
        return functional.softplus(-logits.logsumexp(0))
    loss = functional.softplus(-logits[at_fault]).mean()
    if not at_fault.all():
        loss = loss + functional.softplus(logits[~at_fault].logsumexp(0)) / 2
    return loss


def train(folder: Path, examples: list[Example], top: TopLayers, rate: float, out: Path) -> None:
    tokenizer = tokenizer_in(folder)
    lower = Deberta(folder, depth=FROZEN)
    marks = [tensor for name, tensor in top.trained.items() if name.endswith(".marks")]
    others = [tensor for name, tensor in top.trained.items() if not name.endswith(".marks")]
    groups = [{"params": others, "lr": rate}, {"params": marks, "lr": rate * _MARK_RATE}]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98))
    steps = len(examples) // _BATCH
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / _WARM_UP, 1, 2 * (steps - step) / steps)
    )
    losses = []
    for step in range(steps):
        batch = examples[step * _BATCH : (step + 1) * _BATCH]
        encoded = [encode(example.pair, tokenizer) for example in batch]
        state = np.concatenate([lower.run(one.ids, one.marks, one.asked)[0] for one in encoded])
        logits, faults = top.run(torch.from_numpy(state), encoded)
        of_labels = torch.stack(list(map(label_loss, logits, batch))).mean()
        of_faults = torch.stack(list(map(fault_loss, faults, batch, encoded))).mean()
        (of_labels + of_faults / 2).backward()
        torch.nn.utils.clip_grad_norm_([*marks, *others], 1)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        losses.append((of_labels.item(), of_faults.item()))
        if (step + 1) % _SAVE_EVERY == 0:
            top.save(out)
            recent = np.mean(losses[-_SAVE_EVERY:], axis=0).round(3)
            print(f"step {step + 1} of {steps}: losses {recent}, {time.process_time():.0f} s", flush=True)
    top.save(out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("examples", type=Path)
    parser.add_argument("adapter", type=Path, help="the file to write")
    parser.add_argument("--start", type=Path, help="an adapter to go on from")
    parser.add_argument("--halfway", action="store_true", help="keep the mean of the start and the result")
    parser.add_argument("--rate", type=float, default=6e-4)
    parser.add_argument("--bfloat16", action="store_true", help="quicker, on a processor that has it")
    arguments = parser.parse_args()
    torch.manual_seed(0)
    folder = LocalModel(LocalSettings()).download.folder()
    top = TopLayers(folder, torch.bfloat16 if arguments.bfloat16 else torch.float32)
    if arguments.start:
        top.load(arguments.start)
    train(folder, read_examples(arguments.examples), top, arguments.rate, arguments.adapter)
    # The mean forgets less of the earlier stage, and keeps most of what this one has taught.
    if arguments.start and arguments.halfway:
        top.average_with(arguments.start)
        top.save(arguments.adapter)


if __name__ == "__main__":
    main()
