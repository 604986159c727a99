import asyncio
import json
import pickle
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import kgharvest as kg
from support import SMALL_CHAT, completion

ANSWER = '{"answer": [["a", "b", "c"]]}'
# A background job ignores SIGINT, and its children would inherit that.
INTERRUPTIBLE = "import signal as s; s.signal(2, s.default_int_handler); import kgharvest.__main__"
SECRET = "sk-secret-1234"


def extract(server, texts="a b c", spec="openai:m", **options):
    return kg.extract(texts, model=kg.load("generator", spec, base_url=server.url, **options))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def test_it_backs_off_and_works_inside_an_event_loop(server):
    answers = iter([(429, {}), (500, {}), completion(ANSWER)])
    server.script = lambda body: next(answers)

    async def notebook_cell():
        return extract(server)

    [document] = asyncio.run(notebook_cell())
    assert document.triples == (("a", "b", "c"),)
    assert document.extra["usage"] == {"input_tokens": 7, "output_tokens": 3}


def test_requests_overlap_within_the_bound(server):
    together, slots = threading.Barrier(3), threading.Semaphore(3)

    def script(body):
        if not slots.acquire(blocking=False):
            return 400, {}
        together.wait(10)
        slots.release()
        return completion(ANSWER)

    server.script = script
    assert all(d.triples for d in extract(server, list("abcdef"), concurrency=3, retries=0))


def test_a_time_out_costs_one_document(server):
    released = threading.Event()

    def script(body):
        if body["messages"][-1]["content"] == "slow":
            released.wait(20)
        return completion(ANSWER)

    server.script = script
    documents = extract(server, ["slow", "fast"], timeout=2, retries=0)
    released.set()
    assert [document.failed for document in documents] == [True, False]


def test_mistrals_rules(server, monkeypatch):
    def script(body):
        if unknown := body.keys() - {"model", "messages", "max_tokens", "temperature"}:
            return 422, {"detail": [{"type": "extra_forbidden", "loc": ["body", *unknown]}]}
        thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "hm"}]}
        return completion([thinking, {"type": "text", "text": '[["a", "b", "c"]]'}])

    server.script = script
    monkeypatch.setenv("MISTRAL_BASE_URL", server.url)
    monkeypatch.setenv("MISTRAL_API_KEY", SECRET)
    assert kg.extract("a b c", model="mistral:small")[0].triples == (("a", "b", "c"),)
    assert server.bodies[0]["response_format"]["json_schema"]["schema"]["type"] == "object"
    assert f"Bearer {SECRET}" in server.headers_seen[0]


def test_a_key_reaches_only_its_own_service(server, monkeypatch, cache):
    for name in (
        "OPENAI_API_KEY",
        "MISTRAL_API_KEY",
        "OPENAI_ORG_ID",
        "OPENAI_PROJECT_ID",
        "OPENAI_ADMIN_KEY",
        "MINE",
    ):
        monkeypatch.setenv(name, SECRET)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Private: {SECRET}")
    extract(server, "one")
    extract(server, "two", "mistral:m")
    documents = extract(server, "three", api_key_env="MINE")
    assert [headers.count(SECRET) for headers in server.headers_seen] == [0, 0, 1]
    stored = [file.read_text() for file in cache.glob("*/*/*")]
    pickled = pickle.dumps(kg.load("generator", "openai:m"))
    assert len(stored) == 3 and SECRET not in f"{stored}{documents}{pickled}"


def test_a_bad_key_stops_the_run_and_is_not_repeated(server, monkeypatch):
    monkeypatch.setenv("MINE", SECRET)
    server.script = lambda body: (401, {"error": f"bad key {SECRET}"})
    with pytest.raises(kg.ModelError, match=r"401.*bad key \[key\]"):
        extract(server, list(map(str, range(100))), api_key_env="MINE", concurrency=2)
    assert len(server.bodies) <= 2
    with pytest.raises(kg.ModelError) as raised:
        extract(server, api_key_env=SECRET)
    assert SECRET not in str(raised.value)


def test_a_dead_server_is_an_error():
    model = kg.load(
        "generator", "openai:m", base_url=f"http://127.0.0.1:{free_port()}/v1", retries=0
    )
    with pytest.raises(kg.ModelError, match="cannot be reached"):
        kg.extract("x", model=model)


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_command_pays_for_nothing_twice(server, write, cli, cache, stop):
    released = threading.Event()

    def script(body):
        number = int(body["messages"][-1]["content"])
        if number < 2:
            released.wait(60)
        return (400, {"error": "no"}) if number == 0 else completion(ANSWER)

    server.script = script
    texts = write("texts.csv", "body\n" + "\n".join(map(str, range(12))))
    command = [
        "extract",
        texts,
        "--text-column",
        "body",
        "--model",
        "openai:m",
        "--base-url",
        server.url,
    ]
    with subprocess.Popen([sys.executable, "-c", INTERRUPTIBLE, *command]) as process:
        while len(list(cache.glob("replies/*/[!.]*"))) < 10 and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(stop)
        assert process.wait(30) in (130, -signal.SIGKILL)
    released.set()
    status, out, err = cli(*command)
    assert (status, len(server.bodies)) == (1, 14)
    assert [len(json.loads(line)["triples"]) for line in out.splitlines()] == [0] + [1] * 11
    assert "1 failed" in err


def test_a_real_server():
    port, program = free_port(), shutil.which("transformers", path=Path(sys.executable).parent)
    command = [
        program,
        "serve",
        SMALL_CHAT,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "--device",
        "cpu",
    ]
    with subprocess.Popen(command) as process:
        try:
            for _ in range(600):
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", port)) or process.poll() is not None:
                        break
                time.sleep(0.2)
            model = kg.load(
                "generator", f"openai:{SMALL_CHAT}", base_url=f"http://127.0.0.1:{port}/v1"
            )
            [document] = kg.extract("Marie Curie was born in Warsaw.", model=model)
        finally:
            process.kill()
    assert "Marie Curie" in [triple.subject for triple in document.triples], document.replies
