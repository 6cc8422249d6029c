"""What the hub's refusals are reported as. The hub here is a server of our own, on loopback."""

import hashlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from huggingface_hub import constants
from support.samples import TINY

import lengthgen
from lengthgen import LengthgenError


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, shape = tmp_path_factory.mktemp("hub"), TINY["model"] | {"log_scaling": False}
    lengthgen.train("parity", pe="learned", out=folder / "m", **TINY | {"model": shape, "steps": 1})
    lengthgen.export(folder / "m", to="huggingface", out=folder / "hf")
    return {path.name: path.read_bytes() for path in (folder / "hf").iterdir()}


@pytest.fixture
def refusals(files, monkeypatch):
    """From the end of a file's name to the status and error code with which it is refused."""
    refused, resolve = {}, socket.getaddrinfo

    def only_loopback(host, *rest):
        assert host == "127.0.0.1"
        return resolve(host, *rest)

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            content = files.get(self.path.rpartition("/")[2], b"")
            found = (200, "") if content else (404, "EntryNotFound")
            status, code = next((v for k, v in refused.items() if self.path.endswith(k)), found)
            self.send_response(status)
            self.send_header("X-Error-Code", code)
            self.send_header("X-Repo-Commit", "0" * 40)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr("transformers.utils.hub._hf_api", None)  # which keeps an address
        monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(Path("cache").resolve()))
        monkeypatch.setattr("time.sleep", lambda _: None)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield refused
        server.shutdown()


@pytest.mark.parametrize(
    ("file", "refusal", "message"),
    [
        ("model.safetensors", (503, ""), "the hub answered 503"),
        ("model.safetensors", (429, ""), "the hub answered 429"),
        ("config.json", (503, ""), "the hub answered 503"),
        ("model.safetensors", (403, "GatedRepo"), "is gated\n.*hf auth login"),
        ("", (401, "GatedRepo"), "is gated\n.*hf auth login"),
        ("", (404, "RepoNotFound"), "no such model.*\n.*hf auth login"),
    ],
)
def test_a_refusal_is_reported_as_what_it_is(file, refusal, message, refusals):
    refusals[file] = refusal
    with pytest.raises(LengthgenError, match=message):
        lengthgen.inspect("owner/model", "<bos> 0 1")


def test_offline_a_cached_model_opens_and_another_is_not_called_unsafe(refusals, monkeypatch):
    tokens = lengthgen.inspect("owner/model", "<bos> 0 1").tokens
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert lengthgen.inspect("owner/model", "<bos> 0 1").tokens == tokens
    next(Path("cache").rglob("model.safetensors")).unlink()
    with pytest.raises(LengthgenError, match="cannot reach the hub"):
        lengthgen.inspect("owner/model", "<bos> 0 1")


def test_weights_that_are_absent_are_not_blamed_on_the_network(refusals):
    refusals["model.safetensors"] = (404, "EntryNotFound")
    with pytest.raises(LengthgenError, match="found no weights"):
        lengthgen.inspect("owner/model", "<bos> 0 1")
