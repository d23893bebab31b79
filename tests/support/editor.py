"""A small client of `opgen server`. It shares no code with the server."""

import itertools
import json
import re
import subprocess
import sys
import time


class Editor:
    def __init__(self, root=None, **capabilities):
        self.process = subprocess.Popen(
            [sys.executable, "-m", "generator", "server"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.diagnostics, self.texts, self.from_server = {}, {}, []
        self._numbers = itertools.count()
        uri = root and root.as_uri()
        result = self.request("initialize", rootUri=uri, capabilities=capabilities)
        self.capabilities = result["capabilities"]
        self.notify("initialized")

    def notify(self, method, **params):
        self._send(method=method, params=params)

    def request(self, method, **params):
        number = next(self._numbers)
        self._send(id=number, method=method, params=params or None)
        while (message := self.receive()).get("id") != number:
            pass
        assert "error" not in message, message
        return message["result"]

    def receive(self):
        headers = b"".join(iter(lambda: self.process.stdout.readline().strip(), b""))
        size = re.search(rb"Content-Length: (\d+)", headers)
        assert size, "the server stopped"
        message = json.loads(self.process.stdout.read(int(size[1])))
        method, params = message.get("method"), message.get("params")
        assert method != "window/showMessage", params
        if method == "textDocument/publishDiagnostics":
            self.diagnostics[params["uri"]] = params["diagnostics"]
        elif method:
            self.from_server.append(message)
            self._send(id=message["id"], result=None)
        return message

    def type(self, path, text=None):
        """Open the file, or change its text without saving it."""
        text = path.read_bytes().decode() if text is None else text
        document = {"uri": path.as_uri(), "version": next(self._numbers)}
        if path in self.texts:
            changes = {"textDocument": document, "contentChanges": [{"text": text}]}
            self.notify("textDocument/didChange", **changes)
        else:
            document |= {"languageId": path.suffix[1:], "text": text}
            self.notify("textDocument/didOpen", textDocument=document)
        self.texts[path] = text

    def close(self, path):
        del self.texts[path]
        self.notify("textDocument/didClose", textDocument={"uri": path.as_uri()})

    def changed_on_disk(self, path):
        change = {"uri": path.as_uri(), "type": 2 if path.exists() else 3}
        self.notify("workspace/didChangeWatchedFiles", changes=[change])

    def settle(self):
        """Wait until the server has handled all earlier messages."""
        self.request("textDocument/documentSymbol", textDocument={"uri": "untitled:1"})

    def shown(self, path):
        self.settle()
        return self.diagnostics.get(path.as_uri(), [])

    def codes(self, path):
        return [diagnostic["code"] for diagnostic in self.shown(path)]

    def wait_until(self, condition):
        """For the work that the server does in the background."""
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, self.diagnostics
            time.sleep(0.02)

    def ask(self, feature, path, place, **params):
        """`place` is text of the file, with `|` where the cursor is."""
        if path not in self.texts:
            self.type(path)
        text = self.texts[path]
        before = text[: text.index(place.replace("|", "")) + place.index("|")]
        *above, line = re.split("\r?\n", before)
        position = {"line": len(above), "character": len(line.encode("utf-16-le")) // 2}
        params |= {"textDocument": {"uri": path.as_uri()}, "position": position}
        return self.request(f"textDocument/{feature}", **params)

    def quit(self):
        """The server's exit code."""
        with self.process:
            self.request("shutdown")
            self._send(method="exit")
            return self.process.wait(30)

    def _send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()


def around(text, span):
    """The text before, in and after a range of UTF-16 positions."""
    starts = [0, *(end.end() for end in re.finditer("\r\n|\r|\n", text))]

    def index(line, character):
        units = text[starts[line] :].encode("utf-16-le")[: 2 * character]
        return starts[line] + len(units.decode("utf-16-le"))

    start, end = index(**span["start"]), index(**span["end"])
    return text[:start], text[start:end], text[end:]
