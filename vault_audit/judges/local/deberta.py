"""A DeBERTa-v3 classifier run on onnxruntime, straight from its safetensors file.

Building the graph here spares users torch, and lets it do less work than an export would: the word
embeddings stay on disk, position terms are computed once, and the last layer handles only the claim.

An adapter is a second safetensors file, whose tensors are laid over the model's. It replaces the classifier,
adds a head that finds the words at fault, and gives some layers an embedding of each token's mark and a
low-rank change of their weights, `up @ down`. The change is merged here, and so costs nothing later.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Array = NDArray[Any]

_BLOCK = 128
"""Weights share an 8-bit scale in blocks of this many. One scale for a whole matrix ruins this model."""
_SUPPORTED = {
    "model_type": "deberta-v2",
    "hidden_act": "gelu",
    "norm_rel_ebd": "layer_norm",
    "position_biased_input": False,
    "relative_attention": True,
    "share_att_key": True,
    "type_vocab_size": 0,
}


class Deberta:
    def __init__(self, folder: Path, adapter: Path | None = None, depth: int | None = None) -> None:
        """With `depth`, only that many layers run, and `run` returns their state. Training needs that."""
        self.config = config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        is_supported = all(config.get(key) == value for key, value in _SUPPORTED.items())
        if not is_supported or config.get("conv_kernel_size"):
            raise ValueError("it is not a DeBERTa-v3 model")
        file = folder / "model.safetensors"
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        options.enable_mem_pattern = False  # It plans a buffer for each length of text, and few repeat.
        tensors = read_tensors(file)
        if adapter:
            tensors |= read_tensors(adapter)
        graph = _Graph(tensors, config).build(depth)
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        # The session keeps the graph's 100 MB in case it must fall back on another provider, and has none.
        self._session._model_bytes = None
        # A new mapping, so that the pages which the graph was built from leave memory.
        self._words = read_tensors(file)["deberta.embeddings.word_embeddings.weight"]

    def run(self, ids: list[int], marks: list[int], asked: list[int]) -> list[Array]:
        """Return the labels' logits and, with an adapter, the logit that each `asked` token is at fault.

        `asked` begins with the first token, from which the labels are read.
        """
        index, low, high = distance_rows(len(ids), self.config)
        inputs = {
            "words": self._words[ids].astype(np.float32),
            "marks": np.array(marks, np.int64),
            "asked": np.array(asked, np.int64),
            "index": np.tile(index.astype(np.int32), (self.config["num_attention_heads"], 1, 1)),
            "low": np.array([low]),
            "high": np.array([high]),
        }
        return list(self._session.run(None, inputs))


def distance_rows(tokens: int, config: dict[str, Any]) -> tuple[Array, int, int]:
    """Return an index for each two tokens, into the position embeddings from row `low` up to `high`."""
    span = config["position_buckets"]
    places = np.arange(tokens)
    distances = np.arange(1 - tokens, tokens)
    rows = _buckets(distances, span, config["max_position_embeddings"]) + span
    rows = rows.clip(0, 2 * span - 1)
    index = (rows - rows[0])[places[:, None] - places[None, :] + tokens - 1]
    return index, int(rows[0]), int(rows[-1]) + 1


def _buckets(distances: Array, buckets: int, longest: int) -> Array:
    """Map distances to buckets: near ones stand for themselves, and far ones share on a log scale."""
    near = buckets // 2
    size = np.maximum(np.abs(distances), near)
    far = np.ceil(np.log(size / near) / np.log((longest - 1) / near) * (near - 1)) + near
    return np.where(size <= near, distances, far * np.sign(distances)).astype(np.int64)


def read_tensors(file: Path) -> dict[str, Array]:
    """Map the file's tensors into memory. The safetensors package would copy them."""
    data = np.memmap(file, mode="r")
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    types = {"F32": np.float32, "F16": np.float16}
    return {
        name: data[start:][slice(*entry["data_offsets"])].view(types[entry["dtype"]]).reshape(entry["shape"])
        for name, entry in json.loads(data[8:start].tobytes()).items()
        if entry.get("dtype") in types
    }


class _Graph:
    """Each method adds nodes and returns the name of their result."""

    def __init__(self, tensors: dict[str, Array], config: dict[str, Any]) -> None:
        self.tensors, self.config = tensors, config
        self.heads = config["num_attention_heads"]
        self.width = config["hidden_size"] // self.heads
        self.model = helper.make_model(
            helper.make_graph([], "deberta", [], []),
            ir_version=10,
            opset_imports=[helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)],
        )

    def build(self, depth: int | None) -> bytes:
        positions = self.tensor("deberta.encoder.rel_embeddings.weight")
        positions = positions - positions.mean(-1, keepdims=True)
        positions /= np.sqrt(positions.var(-1, keepdims=True) + self.config["layer_norm_eps"])
        positions *= self.tensor("deberta.encoder.LayerNorm.weight")
        positions += self.tensor("deberta.encoder.LayerNorm.bias")
        state = self.norm("words", "deberta.embeddings.LayerNorm")
        layers = self.config["num_hidden_layers"]
        for number in range(depth or layers):
            state = self.layer(state, f"deberta.encoder.layer.{number}", positions, number == layers - 1)
        outputs = [state] if depth else self.heads_on(state)
        describe = helper.make_tensor_value_info
        self.model.graph.input.extend(
            [
                describe("words", TensorProto.FLOAT, ["tokens", self.config["hidden_size"]]),
                describe("marks", TensorProto.INT64, ["tokens"]),
                describe("asked", TensorProto.INT64, ["asked_tokens"]),
                describe("index", TensorProto.INT32, [self.heads, "tokens", "tokens"]),
                describe("low", TensorProto.INT64, [1]),
                describe("high", TensorProto.INT64, [1]),
            ]
        )
        self.model.graph.output.extend(describe(output, TensorProto.FLOAT, None) for output in outputs)
        return bytes(self.model.SerializeToString())

    def heads_on(self, state: str) -> list[str]:
        first = self.node("Gather", state, np.array([0], np.int64), axis=0)
        pooled = self.node("Gelu", self.dense(first, "pooler.dense"))
        outputs = [self.dense(pooled, "classifier", exact=True)]
        if "faults.weight" in self.tensors:
            outputs.append(self.dense(state, "faults", exact=True))
        return outputs

    def layer(self, state: str, name: str, positions: Array, last: bool) -> str:
        if f"{name}.marks" in self.tensors:
            state = self.node("Add", state, self.node("Gather", self.tensor(f"{name}.marks"), "marks"))
        asking, index = state, "index"
        if last:
            asking = self.node("Gather", state, "asked", axis=0)
            index = self.node("Gather", "index", "asked", axis=1)
        query = self.split_heads(self.dense(asking, f"{name}.attention.self.query_proj"))
        key = self.split_heads(self.dense(state, f"{name}.attention.self.key_proj"))
        value = self.split_heads(self.dense(state, f"{name}.attention.self.value_proj"))

        # Attention is the sum of three terms: word to word, word to distance, and distance to word.
        words = self.node("MatMul", query, self.node("Transpose", key, perm=[0, 2, 1]))
        by_query = self.node("MatMul", query, self.distances(positions, f"{name}.attention.self.key_proj"))
        by_key = self.node("MatMul", key, self.distances(positions, f"{name}.attention.self.query_proj"))
        by_query = self.node("GatherElements", by_query, index, axis=2)
        by_key = self.node("GatherElements", by_key, self.node("Transpose", index, perm=[0, 2, 1]), axis=2)
        scores = self.node(
            "Add", self.node("Add", words, by_query), self.node("Transpose", by_key, perm=[0, 2, 1])
        )
        scores = self.node("Mul", scores, np.array((3 * self.width) ** -0.5, np.float32))
        mixed = self.node(
            "Transpose", self.node("MatMul", self.node("Softmax", scores), value), perm=[1, 0, 2]
        )
        mixed = self.node("Reshape", mixed, np.array([-1, self.heads * self.width], np.int64))

        state = self.node("Add", self.dense(mixed, f"{name}.attention.output.dense"), asking)
        state = self.norm(state, f"{name}.attention.output.LayerNorm")
        wide = self.node("Gelu", self.dense(state, f"{name}.intermediate.dense"))
        return self.norm(
            self.node("Add", self.dense(wide, f"{name}.output.dense"), state), f"{name}.output.LayerNorm"
        )

    def distances(self, positions: Array, name: str) -> str:
        """Project the embeddings of just those distances that occur in the input."""
        table = positions @ self.tensor(f"{name}.weight").T + self.tensor(f"{name}.bias")
        table = table.reshape(-1, self.heads, self.width).transpose(1, 2, 0)
        return self.node("Slice", table, "low", "high", np.array([2], np.int64))

    def split_heads(self, state: str) -> str:
        shape = np.array([-1, self.heads, self.width], np.int64)
        return self.node("Transpose", self.node("Reshape", state, shape), perm=[1, 0, 2])

    def norm(self, state: str, name: str) -> str:
        scale, bias = self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")
        return self.node("LayerNormalization", state, scale, bias, epsilon=self.config["layer_norm_eps"])

    def dense(self, state: str, name: str, exact: bool = False) -> str:
        weight, bias = self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")
        if f"{name}.up" in self.tensors:
            weight = weight + self.tensor(f"{name}.up") @ self.tensor(f"{name}.down")
        outputs, inputs = weight.shape
        if exact or inputs % _BLOCK:
            return self.node("Add", self.node("MatMul", state, weight.T), bias)
        blocks = weight.reshape(outputs, -1, _BLOCK)
        scales = np.maximum(np.abs(blocks).max(-1, keepdims=True), 1e-12) / 127
        packed = (np.rint(blocks / scales) + 128).astype(np.uint8)
        shape = {"K": inputs, "N": outputs, "bits": 8, "block_size": _BLOCK, "accuracy_level": 4}
        product = self.node("MatMulNBits", state, packed, scales.ravel(), domain="com.microsoft", **shape)
        return self.node("Add", product, bias)

    def tensor(self, name: str) -> Array:
        return np.asarray(self.tensors[name], np.float32)

    def node(self, kind: str, *inputs: str | Array, **attributes: Any) -> str:
        graph, names = self.model.graph, []
        for given in inputs:
            if not isinstance(given, str):
                graph.initializer.append(numpy_helper.from_array(given, f"w{len(graph.initializer)}"))
            names.append(given if isinstance(given, str) else graph.initializer[-1].name)
        graph.node.append(helper.make_node(kind, names, [f"n{len(graph.node)}"], **attributes))
        return str(graph.node[-1].output[0])
