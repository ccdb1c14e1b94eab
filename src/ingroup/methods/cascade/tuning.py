"""Fine-tuning an encoder together with a linear head. It needs PyTorch, and uses a GPU where there is one."""

import hashlib
import os
import time
from collections.abc import Sequence
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ingroup.errors import require
from ingroup.native.jit import Array
from ingroup.notices import log

if TYPE_CHECKING:
    import torch

BATCH = 32
MOST_TRAINING_PIECES = 96  # of a text
RATE, HEAD_RATE, WARM_UP = 8e-5, 1e-3, 0.06
LEAST_STEPS = 60  # however few the texts
MOST_WEIGHT = 3.0  # of a positive, for a rare output
CHECKPOINTS, CHECKPOINT_SECONDS = "INGROUP_CHECKPOINTS", 240


def tune(model: Any, pieces: Sequence[Sequence[int]], targets: Array, epochs: int) -> tuple[Array, Array]:
    """Change a transformers `model` in place, and give its head's weights (dimensions by outputs) and bias, in logits.

    `pieces` are each text's token ids. `targets` is texts by outputs, from 0 to 1, and NaN where it is not known.
    """
    torch = require("torch", "tune")
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    head = torch.nn.Linear(model.config.hidden_size, targets.shape[1])
    shares = np.nan_to_num(targets).mean(axis=0).clip(0.01, 0.99)
    torch.nn.init.zeros_(head.weight)
    head.bias.data = torch.logit(torch.tensor(shares, dtype=torch.float32))
    network = torch.nn.ModuleList([model, head]).to(device).eval()  # no dropout: on a CPU it costs more than it gains
    groups = [{"params": model.parameters(), "lr": RATE}, {"params": head.parameters(), "lr": HEAD_RATE}]
    optimiser = torch.optim.AdamW(groups, fused=True)
    pieces = [[*ids[:-1][: MOST_TRAINING_PIECES - 1], ids[-1]] for ids in pieces]
    batches = schedule(np.array([len(ids) for ids in pieces]), epochs)
    weights = torch.tensor(np.sqrt(0.25 / shares).clip(1, MOST_WEIGHT), dtype=torch.float32, device=device)
    checkpoint = TuningCheckpoint(network, optimiser, pieces, targets, epochs)
    for step in range(checkpoint.restore(), len(batches)):
        for group, rate in zip(optimiser.param_groups, (RATE, HEAD_RATE), strict=True):
            group["lr"] = rate * min((step + 1) / (WARM_UP * len(batches)), 1 - step / len(batches))
        logits = head(mean_vectors(model, [pieces[row] for row in batches[step]]))
        wanted = torch.tensor(targets[batches[step]], dtype=torch.float32, device=device)
        loss = torch.nn.functional.binary_cross_entropy_with_logits(
            logits, wanted.nan_to_num(), weight=wanted.isfinite().float(), pos_weight=weights
        )
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        checkpoint.save(step + 1, len(batches))
    network.cpu()
    return head.weight.detach().numpy().T.copy(), head.bias.detach().numpy() - np.log(weights.cpu().numpy())


def schedule(lengths: Array, epochs: int) -> list[Array]:
    """The rows of each step. A batch has texts of about one length, so that little of it is padding."""
    random, count = np.random.default_rng(0), ceil(len(lengths) / BATCH)
    batches: list[Array] = []
    for _ in range(max(epochs, ceil(LEAST_STEPS / count))):
        alike = np.array_split(np.argsort(lengths * random.uniform(0.95, 1.05, len(lengths))), count)
        batches += [alike[place] for place in random.permutation(count)]
    return batches


def mean_vectors(model: Any, pieces: list[list[int]]) -> "torch.Tensor":
    import torch

    pad, device = model.config.pad_token_id, model.device
    ids = torch.nn.utils.rnn.pad_sequence([*map(torch.tensor, pieces)], True, pad).to(device)
    mask = (torch.arange(ids.shape[1]) < torch.tensor([*map(len, pieces)])[:, None]).to(device)
    with torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device.type)):
        states: torch.Tensor = model(ids, mask.long()).last_hidden_state
    return (states.float() * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)


def has_bfloat16(device: str) -> bool:
    """Whether the hardware has it. Emulated, it is slower than 32 bits."""
    import torch

    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


class TuningCheckpoint:
    """The state of one run, in the folder that INGROUP_CHECKPOINTS names, under a digest of all that decides it."""

    def __init__(self, network: Any, optimiser: Any, pieces: list[list[int]], targets: Array, epochs: int) -> None:
        self.parts = {"network": network, "optimiser": optimiser}
        self.path, self.saved = None, time.monotonic()
        if folder := os.environ.get(CHECKPOINTS):
            digest = hashlib.sha256(repr((pieces, epochs, RATE, BATCH)).encode() + targets.astype(float).tobytes())
            for parameter in network[0].parameters():
                digest.update(parameter.detach().cpu().numpy().tobytes())
            Path(folder).mkdir(parents=True, exist_ok=True)
            self.path = Path(folder, f"{digest.hexdigest()[:16]}.checkpoint")

    def restore(self) -> int:
        """The number of steps that an earlier run has done."""
        import torch

        if self.path is None or not self.path.exists():
            return 0
        state = torch.load(self.path, "cpu", weights_only=True)
        for name, part in self.parts.items():
            part.load_state_dict(state[name])
        return int(state["step"])

    def save(self, step: int, steps: int) -> None:
        import torch

        if self.path and (step == steps or time.monotonic() - self.saved > CHECKPOINT_SECONDS):
            draft = self.path.with_suffix(".part")
            torch.save({name: part.state_dict() for name, part in self.parts.items()} | {"step": step}, draft)
            draft.replace(self.path)
            self.saved = time.monotonic()
            log.info("Fine-tuning: step %d of %d.", step, steps)
