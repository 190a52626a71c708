"""Fetching a pretrained encoder, from a hub that the tests run."""

import hashlib
import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from mrp_parser.archives.pretrained import FILES

CONTENT, REVISION = b"pretrained", "0" * 40
CHECKSUM = hashlib.sha256(CONTENT).hexdigest()
FETCH = f"""
import sys
from mrp_parser import MrpParserError
from mrp_parser.archives.pretrained import PretrainedEncoder

try:
    print(*PretrainedEncoder("our/encoder", {REVISION!r}, {dict.fromkeys(FILES, CHECKSUM)}).files())
except MrpParserError as error:
    print(error)
"""


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append(self.headers)
        self.send_response(self.server.status)
        self.send_header("X-Repo-Commit", REVISION)
        self.send_header("ETag", os.path.basename(self.path))
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.server.content)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub():
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests, server.status, server.content = [], 200, CONTENT
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def fetch(hub, tmp_path):
    variables = {
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "HF_HOME": str(tmp_path),
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "HF_HUB_OFFLINE": "0",
        "HF_TOKEN": "hf_made_up",
        "no_proxy": "127.0.0.1",
    }
    command = [sys.executable, "-c", FETCH]
    return lambda: subprocess.check_output(command, env=os.environ | variables, text=True).strip()


def test_no_token_is_sent_and_nothing_is_asked_twice(hub, fetch):
    paths = fetch()
    assert [os.path.basename(path) for path in paths.split()] == list(FILES)
    assert hub.requests and not any("hf_made_up" in str(headers) for headers in hub.requests)
    hub.requests.clear()
    assert (fetch(), hub.requests) == (paths, [])


def test_a_damaged_file_is_fetched_again(fetch):
    paths = fetch()
    with open(damaged := paths.split()[1], "r+b") as stream:
        stream.write(b"x")
    assert fetch() == paths
    with open(damaged, "rb") as stream:
        assert stream.read() == CONTENT


def test_a_hub_with_another_file_is_not_trusted(hub, fetch):
    hub.content = CONTENT.upper()
    assert "tokenizer.json: its checksum differs" in fetch()


def test_a_failure_names_its_cause(hub, fetch, tmp_path):
    hub.status = 403
    assert "403 Forbidden" in fetch()
    hub.status = 200
    (tmp_path / "hub").write_text("a file in the folder's place")
    assert "Not a directory" in fetch()
