"""Stand-ins, on loopback, for an OpenAI-compatible endpoint, a memory system and the Hugging Face Hub."""

import hashlib
import json
import re
import threading
import zlib
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def reply(self, status, body=b"", headers=None, cut_off=False):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {
                "Content-Type": "application/json",
                "Content-Length": len(body),
                **(headers or {}),
            }.items():
                self.send_header(name, str(value))
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(body[: len(body) // 2] if cut_off else body)


@contextmanager
def _serving(handler, **state):
    server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    vars(server).update(state, requests=[], url=f"http://127.0.0.1:{server.server_port}")
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()


def completion(content, finish_reason="stop"):
    return {
        "choices": [{"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", "content": content}}]
    }


def literal_verdict(request):
    """Judges by equal text."""
    data = json.loads(request["messages"][-1]["content"].rpartition("The user message:\n")[2])
    if "should_abstain" in data:
        return completion(
            json.dumps(
                {"reason": "Compared the text.", "correct": bool(data["gold"]) and data["gold"] in data["answer"]}
            )
        )
    if isinstance(data["answer"], str):
        items = [
            {"item": gold["item"], "gold": gold["number"]} for gold in data["gold"] if gold["item"] in data["answer"]
        ]
        return completion(json.dumps({"reason": "Read the reply.", "items": items}))
    pairs = [
        {"gold": gold["number"], "answer": given["number"]}
        for gold in data["gold"]
        for given in data["answer"]
        if gold["item"] == given["item"]
    ]
    return completion(json.dumps({"reason": "Compared the text.", "matches": pairs}))


def word_vectors(request):
    """Embeddings that count words, so that texts with the same words are close."""
    data = []
    for index, text in enumerate(request["input"]):
        vector = [0.0] * 256
        for word in re.findall(r"\w+", text.lower()):
            vector[zlib.crc32(word.encode()) % 256] += 1
        data.append({"index": index, "embedding": vector})
    return {"data": data[::-1]}


class _Judge(_Handler):
    def do_GET(self):
        self.reply(*((200, {"data": self.server.models}) if self.server.models else (404, {})))

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.requests.append(
            {**request, "path": self.path, "authorization": headers.get("authorization"), "headers": headers}
        )
        self.reply(
            *(self.server.behave(request) or (200, (word_vectors if "input" in request else literal_verdict)(request)))
        )


def judge_server():
    """Set its `behave` to a function from a request to the arguments of `reply`, or to None for a fair verdict.

    It also gives embeddings, and lists its `models` if it has any.
    """
    return _serving(_Judge, behave=lambda request: None, models=[])


def reader_server(*names):
    """A reader that answers with those of the names that its context holds."""

    def behave(request):
        context = request["messages"][-1]["content"].rpartition("Question: ")[0]
        return 200, completion("; ".join(name for name in names if name in context) or "I don't know")

    return _serving(_Judge, behave=behave, models=[])


class _Memory(_Handler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        notes = self.server.notes.setdefault(request["user"], [])
        notes += request.get("turns", [])
        self.reply(200, {"results": notes[: request["k"]]} if self.path == "/search" else {})


def memory_server():
    """A memory behind HTTP that retrieves each user's first turns."""
    return _serving(_Memory, notes={})


def error(status, message, **headers):
    """A reply that asks for no wait worth mentioning before the retry."""
    return status, {"error": {"message": message}}, headers or {"retry-after-ms": 1}


class _Hub(_Handler):
    """What `hf_hub_download` needs: a HEAD that gives commit, ETag and size, and a GET that may ask for a range."""

    def do_GET(self):
        name = self.path.removeprefix("/datasets/Seattleyrz/CAME-Bench/resolve/main/")
        self.server.requests.append((self.command, name, self.headers["Authorization"]))
        fault = self.server.fault(self.command, name)
        if isinstance(fault, int):
            return self.reply(fault, {"error": "No."}, {"Retry-After": 0})
        if name not in self.server.files:
            return self.reply(404, {"error": "Entry not found"}, {"X-Error-Code": "EntryNotFound"})
        content = self.server.files[name]
        headers = {"X-Repo-Commit": "c" * 40, "ETag": f'"{hashlib.sha1(content).hexdigest()}"'}
        if fault == "hang up":
            return None
        start = int((self.headers["Range"] or "bytes=0-").removeprefix("bytes=").partition("-")[0])
        if start:
            headers["Content-Range"] = f"bytes {start}-{len(content) - 1}/{len(content)}"
        return self.reply(206 if start else 200, content[start:], headers, cut_off=fault == "cut off")

    do_HEAD = do_GET


def hub_server(demo_folder):
    """Serves the encoded demo. Its `fault` maps method and name to a status, "cut off" or "hang up"."""
    encoded = (demo_folder / "encoded_benchmark_codec").rglob("*.*")
    files = {path.relative_to(demo_folder).as_posix(): path.read_bytes() for path in encoded}
    return _serving(_Hub, files={**files, "codec.py": b"raise SystemExit"}, fault=lambda method, name: None)
