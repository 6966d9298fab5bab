"""A chat server on loopback, and settings that keep the frameworks on this machine."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from text_players import game_shown, perfect

import freecell as fc
from freecell import text


@pytest.fixture(autouse=True)
def _stay_local(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
    monkeypatch.setenv("PRIME_RUNS_MODE", "disabled")
    monkeypatch.delenv("INSPECT_TELEMETRY", raising=False)


class Chat(BaseHTTPRequestHandler):
    """Plays perfectly, except that it has nothing to say to the first test puzzle of level 2."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        prompts = [each["content"] for each in request["messages"] if each["role"] == "user"]
        (first,) = text.puzzles(2, 1, "test")
        silent = fc.Game(seed=first["seed"], rules=first["rules"], autoplay="safe")
        reply = "Hm." if game_shown(prompts[0]) == silent else perfect(prompts)
        message = {"role": "assistant", "content": reply}
        answer = {
            "id": "reply",
            "object": "chat.completion",
            "created": 0,
            "model": request["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
        }
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())


@pytest.fixture
def chat_url():
    with ThreadingHTTPServer(("127.0.0.1", 0), Chat) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()
