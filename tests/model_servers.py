"""A loopback server that speaks the OpenAI, Anthropic and Gemini formats, driven by a Python function.

with model_server(lambda system, user: '{"facts": []}') as server:
    server.use(monkeypatch)  # Or give `server.environment` to a subprocess.
    tieout.check(draft, room, model=MODEL)
"""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODEL = "openai-chat:mock"
KEY = "sk-test-0123456789abcdefghij"


@dataclass(frozen=True)
class Raw:
    """A whole HTTP response, which the function may return in place of the reply's text."""

    status: int
    body: object
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Received:
    path: str
    body: dict
    system: str
    user: str


def openai_chat(text, finish="stop", tokens=(100, 20), **message):
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": text, **message}}
    usage = {"prompt_tokens": tokens[0], "completion_tokens": tokens[1], "total_tokens": sum(tokens)}
    return {"id": "c", "object": "chat.completion", "created": 1, "model": "mock", "choices": [choice], "usage": usage}


def openai_response(text, tokens=(100, 20), **more):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    output = [{"type": "message", "id": "m", "role": "assistant", "status": "completed", "content": content}]
    usage = {"input_tokens": tokens[0], "output_tokens": tokens[1], "total_tokens": sum(tokens)}
    head = {"id": "r", "object": "response", "created_at": 1, "model": "mock", "status": "completed"}
    return {**head, "output": output, "usage": usage, **more}


def anthropic_message(text, finish="end_turn", tokens=(100, 20)):
    head = {"id": "m", "type": "message", "role": "assistant", "model": "mock", "stop_reason": finish}
    usage = {"input_tokens": tokens[0], "output_tokens": tokens[1]}
    return {**head, "content": [{"type": "text", "text": text}], "usage": usage}


def anthropic_events(message):
    """The message as a stream, which the client asks for when the model's replies can be long."""
    start = {**message, "content": [], "stop_reason": None, "usage": {**message["usage"], "output_tokens": 1}}
    end = {
        "delta": {"stop_reason": message["stop_reason"]},
        "usage": {"output_tokens": message["usage"]["output_tokens"]},
    }
    return [
        {"type": "message_start", "message": start},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": _text(message["content"])}},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", **end},
        {"type": "message_stop"},
    ]


def streamed(events):
    lines = (f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return Raw(200, "".join(lines).encode(), {"Content-Type": "text/event-stream"})


def gemini_content(text, finish="STOP", tokens=(100, 20)):
    candidate = {"content": {"role": "model", "parts": [{"text": text}]}, "finishReason": finish}
    usage = {"promptTokenCount": tokens[0], "candidatesTokenCount": tokens[1], "totalTokenCount": sum(tokens)}
    return {"candidates": [candidate], "usageMetadata": usage, "modelVersion": "mock"}


def _text(content):
    if isinstance(content, list):
        return "\n".join(map(_text, content))
    if isinstance(content, dict):
        return _text(content.get("text") or content.get("content") or content.get("parts"))
    return content or ""


def _read(path, body):
    """The system text, the user's text, and the function that wraps a reply in the same format."""
    if path.endswith("/chat/completions"):
        messages = body["messages"]
        return _text(messages[:-1]), _text(messages[-1]), openai_chat
    if path.endswith("/responses"):
        return _text(body.get("instructions")), _text(body["input"]), openai_response
    if "/messages" in path:
        return _text(body.get("system")), _text(body["messages"]), anthropic_message
    return _text(body.get("systemInstruction")), _text(body["contents"]), gemini_content


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        size = int(self.headers["Content-Length"])
        if len(sent := self.rfile.read(size)) < size:  # The client was killed as it wrote.
            return
        body = json.loads(sent)
        system, user, wrap = _read(self.path, body)
        self.server.requests.append(Received(self.path, body, system, user))
        reply = self.server.answer(system, user)
        if not isinstance(reply, Raw):
            reply = Raw(200, wrap(reply, tokens=(len(system + user) // 4 + 1, len(reply) // 4 + 1)))
        if body.get("stream") and isinstance(reply.body, dict) and reply.body.get("type") == "message":
            reply = streamed(anthropic_events(reply.body))
        data = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        with suppress(ConnectionError):  # A client that timed out has gone.
            self.send_response(reply.status)
            for name, value in {
                "Content-Type": "application/json",
                "Content-Length": len(data),
                **reply.headers,
            }.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


class ModelServer(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer, self.requests = answer, []

    @property
    def environment(self):
        url = f"http://127.0.0.1:{self.server_port}"
        return {
            **dict.fromkeys(["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GOOGLE_API_KEY"], KEY),
            **dict.fromkeys(["OPENAI_BASE_URL", "OLLAMA_BASE_URL"], f"{url}/v1"),
            **dict.fromkeys(["ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"], url),
        }

    def use(self, monkeypatch):
        for name, value in self.environment.items():
            monkeypatch.setenv(name, value)


@contextmanager
def model_server(answer):
    """`answer(system, user)` returns the reply's text, or a `Raw`. The server's `requests` lists what it was sent."""
    with ModelServer(answer) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def held_back(answer):
    """An answer that waits, an event that is set once it is asked, and the event that lets it go."""
    asked, release = threading.Event(), threading.Event()

    def slow(*request):
        asked.set()
        release.wait(60)
        return answer(*request)

    return slow, asked, release
