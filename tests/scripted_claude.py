"""A loopback server that speaks the Messages API from a script, for the real SDK to talk to.

    def test_something(claude, home):      # the fixture; it also sets the key and the base URL
        claude.script({"verdicts": []}, error(529), reply({"a": 1}, stop="max_tokens"))
        claude.respond = lambda call: {...}            # answers whatever the script does not
        ...
        assert claude.calls[0].schema == "Verdicts" and "kiln" in claude.calls[0].text

Batches are in `claude.batches`. They end, answered from the same script, at `claude.end_batches()`.
`claude.on_batch(batch)` runs when one arrives, and may return a `Reply` to send in place of the receipt.

A step is a `Reply`, a dict (sent as JSON text), a str (sent as it is), or a function from the
`Call` to one of those. A call with no step to answer it gets a 400 and fails the test at teardown.
"""

import itertools
import json
import re
import threading
import traceback
from collections import Counter, deque
from dataclasses import dataclass, field
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

KEY = "sk-ant-scripted-0123456789"
_ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}
_ids = itertools.count(1)


@dataclass
class Call:
    body: dict
    headers: dict
    batched: bool = False

    @property
    def system(self):
        return _text_of(self.body.get("system", ""))

    @property
    def prompt(self):
        """The text of every message."""
        return "\n".join(_text_of(message["content"]) for message in self.body["messages"])

    @property
    def text(self):
        return f"{self.system}\n{self.prompt}"

    @property
    def schema(self):
        """The name of the pydantic model that is asked for, or "" for research."""
        return self.body.get("output_config", {}).get("format", {}).get("schema", {}).get("title", "")

    @property
    def tools(self):
        return [tool["name"] for tool in self.body.get("tools", [])]


@dataclass
class Reply:
    content: list = field(default_factory=list)
    stop: str = "end_turn"
    usage: dict = field(default_factory=dict)
    extra: dict = field(default_factory=dict)
    status: int = 200
    error: dict | None = None
    headers: dict = field(default_factory=dict)
    raw: bytes | None = None
    kind: str = "text/html"
    hang_up: bool = False


def reply(*parts, stop="end_turn", usage=None, **extra):
    """A message. A part is a dict (JSON text), a str, or a list of content blocks such as `searched()`."""
    content = []
    for part in parts:
        text = json.dumps(part) if isinstance(part, dict) else part
        content += part if isinstance(part, list) else [{"type": "text", "text": text}]
    return Reply(content, stop, usage or {}, extra)


def refusal(category="bio"):
    return reply(stop="refusal", stop_details={"type": "refusal", "category": category})


def error(status, message="scripted error", *, retry_after=0, code=None, midstream=False):
    """An API error. By default it asks for no pause, so that retries are quick."""
    body = {"type": _ERROR_TYPES.get(status, "api_error"), "message": message}
    if code:
        body["details"] = {"error_code": code}
    headers = {} if retry_after is None else {"retry-after": str(retry_after)}
    return Reply(status=200 if midstream else status, error=body, headers=headers)


def hang_up():
    return Reply(hang_up=True)


def searched(query, hits=None, *, failed=None):
    """Blocks for one web search. `hits` maps each URL to the snippet that is cited from it, or to ""."""
    hits = hits or {}
    results = [
        {"type": "web_search_result", "url": url, "title": url, "encrypted_content": "e30="} for url in hits
    ]
    content = {"type": "web_search_tool_result_error", "error_code": failed} if failed else results
    place = {"type": "web_search_result_location", "encrypted_index": "e30="}
    citations = [
        {**place, "url": url, "title": url, "cited_text": text} for url, text in hits.items() if text
    ]
    cited = [{"type": "text", "text": "Found. ", "citations": citations}] if citations else []
    return _tool("web_search", {"query": query}, content) + cited


def fetched(url, text="", *, failed=None):
    """Blocks for one web fetch."""
    document = {
        "type": "document",
        "title": url,
        "source": {"type": "text", "media_type": "text/plain", "data": text},
    }
    result = {"type": "web_fetch_result", "url": url, "content": document}
    failure = {"type": "web_fetch_tool_result_error", "error_code": failed}
    return _tool("web_fetch", {"url": url}, failure if failed else result)


@dataclass
class Batch:
    id: str
    requests: list
    created: str = field(default_factory=lambda: datetime.now(UTC).isoformat())
    results: list | None = None
    archived: bool = False

    def to_json(self, url):
        ended = self.results is not None
        counts = dict.fromkeys(("processing", "succeeded", "errored", "canceled", "expired"), 0)
        kinds = (
            [one["result"]["type"] for one in self.results] if ended else ["processing"] * len(self.requests)
        )
        return {
            "id": self.id,
            "type": "message_batch",
            "created_at": self.created,
            "processing_status": "ended" if ended else "in_progress",
            "request_counts": counts | Counter(kinds),
            "results_url": f"{url}/v1/messages/batches/{self.id}/results"
            if ended and not self.archived
            else None,
            "archived_at": self.created if self.archived else None,
        }


class ScriptedClaude:
    def __init__(self):
        self.calls = []
        self.faults = []
        self.batches = []
        self.on_batch = lambda batch: None
        self.respond = None
        self._steps = deque()
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.owner = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def env(self):
        return {"ANTHROPIC_BASE_URL": self.url, "CITEWATCH_SERVER_KEY": KEY}

    def script(self, *steps):
        self._steps.extend(steps)

    def end_batches(self, unanswered=None):
        """End each open batch. `unanswered` is "expired" or "canceled", for one in which nothing ran."""
        for batch in self.batches:
            if batch.results is None:
                batch.results = [
                    {"custom_id": one["custom_id"], "result": self._result(one["params"], unanswered)}
                    for one in reversed(batch.requests)
                ]

    def _result(self, params, unanswered):
        if unanswered:
            return {"type": unanswered}
        step = self.answer(call := Call(params, {}, batched=True))
        if step.error:
            return {"type": "errored", "error": {"type": "error", "error": step.error}}
        return {"type": "succeeded", "message": _message(step, call)}

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, call):
        with self._lock:
            self.calls.append(call)
            step = self._steps.popleft() if self._steps else self.respond
        try:
            step = step(call) if callable(step) else step
            assert step is not None, f"no scripted reply for: {call.prompt[:300]}"
        except Exception:
            self.faults.append(traceback.format_exc())
            return error(400, "the script failed")
        return step if isinstance(step, Reply) else reply(step)


@pytest.fixture
def claude(monkeypatch, home):
    server = ScriptedClaude()
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.null.Keyring")
    for name, value in server.env.items():
        monkeypatch.setenv(name, value)
    yield server
    server.close()
    assert not server.faults, server.faults[0]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        owner, (_, _, rest) = self.server.owner, self.path.partition("?")[0].partition("/v1/messages/batches")
        name, _, results = rest.strip("/").partition("/")
        batch = next((batch for batch in owner.batches if batch.id == name), None)
        if not name:
            data = json.dumps(
                {"data": [one.to_json(owner.url) for one in reversed(owner.batches)], "has_more": False}
            )
        elif not batch:
            return self._send(error(404), "application/json", b"{}")
        else:
            data = "\n".join(map(json.dumps, batch.results if results else [batch.to_json(owner.url)]))
        return self._send(Reply(), "application/binary" if results else "application/json", data.encode())

    def _take_batch(self, requests):
        owner, ids = self.server.owner, [one["custom_id"] for one in requests]
        if len(set(ids)) < len(ids) or not all(re.fullmatch(r"[\w-]{1,64}", one) for one in ids):
            owner.faults.append(f"bad request ids: {ids}")
        owner.batches.append(batch := Batch(f"msgbatch_{next(_ids)}", requests))
        return owner.on_batch(batch) or Reply(
            raw=json.dumps(batch.to_json(owner.url)).encode(), kind="application/json"
        )

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        call = Call(body, {name.lower(): value for name, value in self.headers.items()})
        step = self._take_batch(body["requests"]) if "requests" in body else self.server.owner.answer(call)
        if step.hang_up:
            return
        kind, failure = "application/json", {"type": "error", "error": step.error}
        if step.raw is not None:
            kind, data = step.kind, step.raw
        elif step.status != 200:
            data = json.dumps(failure).encode()
        elif body.get("stream"):
            events = list(_events(_message(step, call)))
            events = [events[0], failure] if step.error else events
            kind = "text/event-stream"
            data = "".join(
                f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events
            ).encode()
        else:
            data = json.dumps(_message(step, call)).encode()
        self._send(step, kind, data)

    def _send(self, step, kind, data):
        try:
            self.send_response(step.status)
            for name, value in {"content-type": kind, "content-length": len(data), **step.headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)
        except ConnectionError:
            pass  # The client timed out or was killed, which some tests intend.

    def log_message(self, *_):
        pass


def _message(step, call):
    searches = sum(block.get("name") == "web_search" for block in step.content)
    usage = {
        "input_tokens": len(call.text) // 4 + 1,
        "output_tokens": len(json.dumps(step.content)) // 4,
        "server_tool_use": {"web_search_requests": searches, "web_fetch_requests": 0},
    }
    head = {"id": f"msg_{next(_ids)}", "type": "message", "role": "assistant", "model": call.body["model"]}
    return {
        **head,
        "content": step.content,
        "stop_reason": step.stop,
        "usage": usage | step.usage,
        **step.extra,
    }


def _events(message):
    yield {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        start, deltas = block, []
        if block["type"] == "text":
            start = {"type": "text", "text": ""}
            deltas = [{"type": "citations_delta", "citation": one} for one in block.get("citations", [])]
            deltas.append({"type": "text_delta", "text": block["text"]})
        elif block["type"] == "server_tool_use":
            start = {**block, "input": {}}
            deltas = [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    delta = {"stop_reason": message["stop_reason"], "stop_details": message.get("stop_details")}
    yield {"type": "message_delta", "delta": delta, "usage": message["usage"]}
    yield {"type": "message_stop"}


def _tool(name, given, content):
    use = f"srvtoolu_{next(_ids)}"
    return [
        {"type": "server_tool_use", "id": use, "name": name, "input": given},
        {"type": f"{name}_tool_result", "tool_use_id": use, "content": content},
    ]


def _text_of(content):
    if isinstance(content, str):
        return content
    return "\n".join(block["text"] for block in content if block.get("type") == "text")
