"""A local server that speaks OpenAI's chat protocol, and answers as a test tells it to."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(content, finish_reason="stop"):
    """A reply with this text, or with these pairs of name and type."""
    if isinstance(content, list):
        content = json.dumps({"entities": [{"text": text, "type": label} for text, label in content]})
    return (
        200,
        json.dumps({"choices": [{"finish_reason": finish_reason, "message": {"content": content}}]}),
        {},
    )


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        text = request["messages"][-1]["content"]
        self.server.requests.append(request | {"key": self.headers["Authorization"], "path": self.path})
        self.server.texts.append(text)
        status, body, headers = self.server.reply(text)
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def chat_server(reply):
    """Serve `reply`, which takes a text and gives a status, a body and headers. Requests are recorded."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.reply, server.requests, server.texts = reply, [], []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
