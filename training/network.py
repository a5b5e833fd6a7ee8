"""The trained layers of the model, in torch. They compute what `judges/local/deberta.py` does."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn import functional

from vault_audit.judges.local.deberta import distance_rows, read_tensors
from vault_audit.judges.local.pair import Encoded, Mark

FROZEN = 7
"""So many of the lower layers are left as they are."""
_RANK = 16
_ADAPTED = (
    "attention.self.query_proj",
    "attention.self.key_proj",
    "attention.self.value_proj",
    "attention.output.dense",
    "intermediate.dense",
    "output.dense",
)
_NEUTRAL = 1


class TopLayers:
    def __init__(self, folder: Path, precision: torch.dtype = torch.float32) -> None:
        """`precision` is that of the large products. The trained weights stay exact."""
        self.config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        self.heads, width = self.config["num_attention_heads"], self.config["hidden_size"]
        self.layers = [f"deberta.encoder.layer.{n}" for n in range(FROZEN, self.config["num_hidden_layers"])]
        wanted = (*self.layers, "deberta.encoder.rel_", "deberta.encoder.LayerNorm", "pooler", "classifier")
        self.fixed = {
            name: torch.from_numpy(tensor.astype(np.float32))
            for name, tensor in read_tensors(folder / "model.safetensors").items()
            if name.startswith(wanted)
        }
        self.positions = self._project_positions()
        for layer in self.layers:
            for name in _ADAPTED:
                self.fixed[f"{layer}.{name}.weight"] = self.fixed[f"{layer}.{name}.weight"].to(precision)

        # The fourth label, commentary, begins as a rarer copy of "neutral".
        weight, bias = self.fixed["classifier.weight"], self.fixed["classifier.bias"]
        self.trained = {
            "classifier.weight": torch.cat([weight, weight[[_NEUTRAL]]]),
            "classifier.bias": torch.cat([bias, bias[[_NEUTRAL]] - 1]),
            "faults.weight": torch.zeros(1, width),
            "faults.bias": torch.tensor([-3.0]),
        }
        for layer in self.layers:
            self.trained[f"{layer}.marks"] = torch.zeros(len(Mark), width)
            for name in _ADAPTED:
                outputs, inputs = self.fixed[f"{layer}.{name}.weight"].shape
                self.trained[f"{layer}.{name}.down"] = torch.randn(_RANK, inputs) / inputs**0.5
                self.trained[f"{layer}.{name}.up"] = torch.zeros(outputs, _RANK)
        for tensor in self.trained.values():
            tensor.requires_grad_()

    def load(self, file: Path) -> None:
        self.trained = {name: tensor.float().requires_grad_() for name, tensor in load_file(file).items()}

    def average_with(self, file: Path) -> None:
        self.trained = {name: (self.trained[name] + tensor) / 2 for name, tensor in load_file(file).items()}

    def save(self, file: Path) -> None:
        save_file({name: tensor.detach().half() for name, tensor in self.trained.items()}, file)

    def run(self, state: Tensor, batch: Sequence[Encoded]) -> tuple[Tensor, list[Tensor]]:
        """Return each pair's logits, and those of its claim's tokens. The pairs lie end to end, unpadded."""
        marks = torch.tensor([mark for pair in batch for mark in pair.marks])
        every = [list(range(len(pair.ids))) for pair in batch]
        for layer in self.layers:
            asked = [pair.asked for pair in batch] if layer == self.layers[-1] else every
            state = state + functional.embedding(marks, self.trained[f"{layer}.marks"])
            state = self._layer(state, layer, [len(pair.ids) for pair in batch], asked)
        states = state.split([len(pair.asked) for pair in batch])
        pooled = functional.gelu(self._dense(torch.stack([one[0] for one in states]), "pooler.dense"))
        return self._dense(pooled, "classifier"), [self._dense(one[1:], "faults")[:, 0] for one in states]

    def _layer(self, state: Tensor, name: str, sizes: list[int], asked: list[list[int]]) -> Tensor:
        asking = torch.cat([one[places] for one, places in zip(state.split(sizes), asked, strict=True)])
        queries = self._dense(asking, f"{name}.attention.self.query_proj").split(list(map(len, asked)))
        keys = self._dense(state, f"{name}.attention.self.key_proj").split(sizes)
        values = self._dense(state, f"{name}.attention.self.value_proj").split(sizes)
        mixed = torch.cat(
            [self._attend(name, *one) for one in zip(queries, keys, values, asked, strict=True)]
        )
        state = asking + self._dense(mixed, f"{name}.attention.output.dense")
        state = self._norm(state, f"{name}.attention.output.LayerNorm")
        wide = functional.gelu(self._dense(state, f"{name}.intermediate.dense"))
        return self._norm(state + self._dense(wide, f"{name}.output.dense"), f"{name}.output.LayerNorm")

    def _attend(self, name: str, query: Tensor, key: Tensor, value: Tensor, asked: list[int]) -> Tensor:
        rows, low, high = distance_rows(len(key), self.config)
        index = torch.from_numpy(rows[asked]).expand(self.heads, -1, -1)
        query, key, value = self._split_heads(query), self._split_heads(key), self._split_heads(value)
        by_query = (query @ self.positions[name, "key_proj"][:, :, low:high]).gather(2, index)
        by_key = (key @ self.positions[name, "query_proj"][:, :, low:high]).gather(2, index.mT)
        scores = (query @ key.mT + by_query + by_key.mT) / (3 * query.shape[-1]) ** 0.5
        return (scores.softmax(-1) @ value).transpose(0, 1).flatten(1)

    def _project_positions(self) -> dict[tuple[str, str], Tensor]:
        positions = self._norm(
            self.fixed["deberta.encoder.rel_embeddings.weight"], "deberta.encoder.LayerNorm"
        )
        projected = {}
        for layer in self.layers:
            for part in ("key_proj", "query_proj"):
                name = f"{layer}.attention.self.{part}"
                table = functional.linear(positions, self.fixed[f"{name}.weight"], self.fixed[f"{name}.bias"])
                projected[layer, part] = self._split_heads(table).mT.contiguous()
        return projected

    def _split_heads(self, state: Tensor) -> Tensor:
        return state.unflatten(1, (self.heads, -1)).transpose(0, 1)

    def _dense(self, state: Tensor, name: str) -> Tensor:
        tensors = self.fixed | self.trained
        weight, bias = tensors[f"{name}.weight"], tensors[f"{name}.bias"]
        state = state.to(weight.dtype)
        result = functional.linear(state, weight, bias.to(weight.dtype))
        if f"{name}.up" in tensors:
            down, up = (tensors[f"{name}.{part}"].to(weight.dtype) for part in ("down", "up"))
            result = torch.addmm(result, state @ down.T, up.T)
        return result.float()

    def _norm(self, state: Tensor, name: str) -> Tensor:
        scale, bias = self.fixed[f"{name}.weight"], self.fixed[f"{name}.bias"]
        return functional.layer_norm(state, scale.shape, scale, bias, self.config["layer_norm_eps"])
