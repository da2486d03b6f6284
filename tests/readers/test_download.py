import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from trialwise.errors import InputError
from trialwise.readers.download import download

CONTENT = b"subject,choice,reward\n" + b"a,1,1\na,2,0\n" * 500
SHA256 = hashlib.sha256(CONTENT).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write(CONTENT[:100] if self.path == "/cut" else CONTENT)


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


@pytest.mark.parametrize(
    ("name", "sha256"), [("cut", SHA256), ("whole", "0" * 64)], ids=["cut connection", "wrong checksum"]
)
def test_a_failed_download_leaves_nothing(name, sha256, server, tmp_path):
    with pytest.raises(InputError, match="save the file yourself"):
        download(f"{server}/{name}", sha256, tmp_path / "data.csv")
    assert not list(tmp_path.iterdir())


def test_the_workflow_downloads_once_and_never_touches_the_file_again(server, project):
    data = {"format": "table", "path": "downloads/data.csv", "url": f"{server}/whole", "sha256": SHA256}
    project.configure({"studies": {"remote": {"task": "bandit", "data": data}}})
    target, file = "results/remote/tables/trials.csv", project.folder / "downloads/data.csv"
    assert project.run(target) == {"download_remote": 1, "prepare": 1}
    assert project.run(target) == {}
    file.write_bytes(CONTENT + b"b,1,0\n")
    assert project.run(target, "--forceall") == {"prepare": 1}
    assert file.read_bytes().endswith(b"b,1,0\n")
