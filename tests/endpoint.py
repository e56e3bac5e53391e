import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Endpoint(ThreadingHTTPServer):
    """An OpenAI-compatible server on loopback. `answer(text)` gives a status, headers and a body.

    Its text is the turns that the model is asked about, a line each. `judge(later, earlier)` gives a pair's verdict.
    """

    daemon_threads = False

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.closing = threading.Event()
        self.answer = lambda text: self.completion()
        self.judge = lambda later, earlier: "unrelated"
        # The objects of each pair that was asked about, the later first.
        self.pairs = []

    @property
    def sent(self):
        return [json.loads(request["messages"][-1]["content"]) for request in self.requests]

    def verdicts_on(self, statements):
        by_id = {each["id"]: each for each in statements}
        pairs = [(later, by_id[number]) for later in statements for number in later.get("compare_with", ())]
        self.pairs += [(later["object"], earlier["object"]) for later, earlier in pairs]
        verdicts = [
            {"later": later["id"], "earlier": earlier["id"], "verdict": self.judge(later, earlier)}
            for later, earlier in pairs
        ]
        return self.completion(content=json.dumps({"verdicts": verdicts}))

    @staticmethod
    def completion(*claims, content=None, finish_reason="stop", **fields):
        message = {"role": "assistant", "content": content or json.dumps({"claims": claims})}
        choices = [{"message": message, "finish_reason": finish_reason}]
        return 200, {}, json.dumps({"choices": choices, **fields})


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request | {"authorization": self.headers["Authorization"]})
        sent = json.loads(request["messages"][-1]["content"])
        if "statements" in sent:
            answer = self.server.verdicts_on(sent["statements"])
        else:
            answer = self.server.answer("\n".join(turn["user"] for turn in sent["turns"] if "user" in turn))
        if answer is None:
            return
        status, headers, body = answer
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint(monkeypatch):
    for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY", "FACTFOLD_LLM_MODEL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Endpoint() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.closing.set()
        server.shutdown()
