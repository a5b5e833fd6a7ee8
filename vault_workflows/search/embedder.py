"""The small model that turns a text into a vector of its meaning. It reads English only."""

from pathlib import Path
from typing import TYPE_CHECKING

from vault_audit.core.protocols import UnavailableError
from vault_audit.judges.local.models import ModelFiles

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Vector = NDArray[np.float32]

_TOKENIZER, _WEIGHTS = "tokenizer.json", "onnx/model_quantized.onnx"
MODEL = ModelFiles(
    "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9", (_TOKENIZER, _WEIGHTS), 24
)
DIMENSIONS = 384
_TOKENS = 128
"""The length that the model was trained at."""


class Embedder:
    """Safe across threads, each of which gets one core."""

    def __init__(self, folder: Path) -> None:
        try:
            import onnxruntime
            from tokenizers import Tokenizer

            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = 1
            options.log_severity_level = 4
            self._session = onnxruntime.InferenceSession(
                str(folder / _WEIGHTS), options, providers=["CPUExecutionProvider"]
            )
            self._tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER))
        except Exception as error:  # Neither library has a base class for its errors.
            raise UnavailableError(
                f"the model {MODEL.name} could not be loaded ({error}); delete {MODEL.home} to fetch it again"
            ) from error
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_TOKENS)

    def embed(self, text: str) -> "Vector":
        """Return a unit vector. Texts go singly: in a batch, the quantised model lets each affect others."""
        import numpy as np

        encoded = self._tokenizer.encode(text.encode(errors="replace").decode())
        ids = np.array([encoded.ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean), dtype=np.float32)
