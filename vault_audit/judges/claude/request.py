"""A structured question, and the request that carries it."""

import base64
import functools
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, NamedTuple

from vault_audit.core.protocols import UnavailableError
from vault_audit.judges.claude.endpoint import Endpoint, tokens_in
from vault_audit.judges.prompting import digest, prompt_text
from vault_audit.judges.replies import R, read_reply

if TYPE_CHECKING:
    from pydantic import BaseModel

_CACHED = {"cache_control": {"type": "ephemeral"}}
_PAGE_TOKENS = 3000
_MOST_PAGES = 100
_MOST_BYTES = 23_000_000
"""Base64 takes this to just under the API's 32 MB."""


class Pdf(NamedTuple):
    data: bytes
    pages: int


@dataclass(frozen=True)
class Request(Generic[R]):
    purpose: str
    """A word for the spending record, such as `citations` or `veracity`."""
    system: str
    prompt: str
    reply: type[R]
    """A pydantic model with no recursion. Its docstrings and field descriptions reach the model."""
    shared: str = ""
    """Text that several requests begin with, such as a whole document. The server caches it."""
    documents: tuple[Pdf, ...] = ()
    check: Callable[[R], None] | None = None
    """Raises ValueError for a reply that cannot be used. The model is told why and asked once more."""
    cached: bool = True
    """False neither reads nor writes citewatch's own cache of answers."""
    max_tokens: int = 8000
    """Thinking counts too. A reply that is cut off is asked for again with twice as many."""
    expected_tokens: int = 800
    """The likely length of the reply, for estimates."""

    @property
    def schema(self) -> str:
        return _schema_of(self.reply)

    @property
    def tokens(self) -> int:
        pages = sum(document.pages for document in self.documents)
        return tokens_in(self.system + self.shared + self.prompt + self.schema) + pages * _PAGE_TOKENS

    def key(self, endpoint: Endpoint) -> str:
        texts = (endpoint.model, endpoint.effort or "", self.system, self.shared, self.prompt, self.schema)
        return "ask:" + digest(*texts, *(document.data for document in self.documents))

    def as_text(self) -> str:
        """Write it out for a model that takes only text, and that may know nothing of schemas."""
        form = f"{prompt_text(__file__, 'schema')}\n{self.schema}"
        return "\n\n".join(filter(None, (self.system, self.shared, self.prompt, form))) + "\n"

    def read(self, text: str) -> R:
        """Parse and check a reply. A ValueError says what is wrong with it."""
        reply = read_reply(text, self.reply)
        if self.check:
            self.check(reply)
        return reply

    def body(self, endpoint: Endpoint, *, cache_marks: bool = True) -> dict[str, Any]:
        """Build the arguments of `messages.create`, less `max_tokens`."""
        import anthropic

        self._refuse_unsendable(endpoint)
        schema, system = anthropic.transform_schema(self.reply), self.system
        if not endpoint.is_claude:
            # Other servers take the format and ignore it.
            system += f"\n\n{prompt_text(__file__, 'schema')}\n{json.dumps(schema)}"
        prefix = [_document(pdf) for pdf in self.documents] + (
            [text_block(self.shared)] if self.shared else []
        )
        mark = _CACHED if cache_marks else {}
        if prefix:
            prefix[-1] |= mark
        effort = {"effort": endpoint.effort} if endpoint.effort else {}
        return {
            "model": endpoint.model,
            "system": [text_block(system) | mark],
            "messages": [{"role": "user", "content": [*prefix, text_block(self.prompt)]}],
            "output_config": {"format": {"type": "json_schema", "schema": schema}, **effort},
            # Ollama thinks unless told not to, which can use up its whole window.
            **({} if endpoint.is_claude else {"thinking": {"type": "disabled"}}),
        }

    def _refuse_unsendable(self, endpoint: Endpoint) -> None:
        if self.documents and not endpoint.is_claude:
            raise UnavailableError(f"{endpoint.model} cannot be sent a PDF. Add a text copy beside it.")
        pages, size = sum(pdf.pages for pdf in self.documents), sum(len(pdf.data) for pdf in self.documents)
        if pages > _MOST_PAGES or size > _MOST_BYTES:
            raise UnavailableError(
                f"The PDF ({pages} pages, {size / 1e6:.0f} MB) is too large to send. Cite a page of it."
            )


@functools.cache
def _schema_of(reply: "type[BaseModel]") -> str:
    return json.dumps(reply.model_json_schema(), sort_keys=True)


def text_block(text: str) -> dict[str, Any]:
    # A file name that is not UTF-8 arrives with lone surrogates, which cannot be sent.
    return {"type": "text", "text": text.encode(errors="replace").decode()}


def _document(pdf: Pdf) -> dict[str, Any]:
    data = base64.b64encode(pdf.data).decode()
    return {"type": "document", "source": {"type": "base64", "media_type": "application/pdf", "data": data}}
