"""A real server on loopback, with the default model."""

import asyncio
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from urllib.parse import urlsplit

import httpx
import pytest
from delphin import mrs
from delphin.web import client

import mrp_parser
from benchmarks import serving
from mrp_parser import formats
from mrp_parser.cli import main
from mrp_parser.formats import mrp
from mrp_parser.formats.io.record import Item
from mrp_parser.graphs.graph import Graph
from mrp_parser.server import answers, listening
from mrp_parser.server.worker import Worker

OWLS = "parse?input=Owls+hunt."
AS_CURL = {"content-type": "application/x-www-form-urlencoded"}


@pytest.fixture(scope="module")
def http():
    with httpx.Client(timeout=120) as http:
        yield http


def refusal(response):
    return response.status_code, response.json()["error"]


@pytest.mark.parametrize(("for_mrs", "for_eds"), [("json", "json"), ("simple", "native")])
def test_pydelphins_client_gets_mrs_dmrs_and_eds(serve, default_parser, for_mrs, for_eds):
    text = "Zoë & Kim didn't sing #1."
    response = client.parse(text, serve(), {"mrs": for_mrs, "dmrs": "json", "eds": for_eds})
    (result,), graph = response.results(), default_parser.parse(text)
    assert (response["input"], response["readings"], result["result-id"]) == (text, 1, 0)
    assert mrs.is_isomorphic(result.mrs(), graph.to_mrs())
    assert result.dmrs().links == graph.to_dmrs().links
    assert result.eds().edges and set(result.eds().edges) == set(graph.to_pydelphin().edges)


def test_runners_up_have_scores_and_only_what_was_asked_for(serve, default_parser):
    text = "Kim saw the man with the telescope."
    asked = {"results": 99, "mrp": "json", "mrs": "null", "derivation": "json"}
    results = client.parse(text, serve(results=3), asked)["results"]
    assert [result.keys() for result in results] == [{"result-id", "score", "mrp"}] * 3
    assert [mrp.from_json(result["mrp"], "").edges for result in results] == [
        graph.edges for graph in default_parser.n_best(text, 3)
    ]


def test_a_blank_sentence_has_no_reading(serve):
    response = client.parse(" ", serve(), {"mrs": "json"})
    assert response == {"input": " ", "readings": 0, "results": []}


def test_sixteen_clients_get_the_graphs_of_the_command(serve, eds_fixtures, tmp_path):
    sentences = [graph.input for graph in formats.read(eds_fixtures / "train.mrp")]
    assert main(["parse", str(eds_fixtures / "train.mrp"), "-o", str(tmp_path / "a.mrp")]) == 0
    found = serving.ask(serve(), sentences)
    assert serving.same(found, tmp_path / "a.mrp") == len(sentences) == 50
    assert serving.same(found[::-1], tmp_path / "a.mrp") == 0


@pytest.mark.parametrize("as_json", [False, True])
def test_a_document_gets_its_graphs_and_facts(serve, http, default_parser, as_json):
    text = "# Zoe\u0308 🙂\r\n" + "".join(f"- Kim sold {n} books.\r\n" for n in range(2, 40))
    body = {"json": {"text": text}} if as_json else {"content": text.encode("utf-8-sig")}
    found = http.post(serve() + "documents?mrp=json&facts=json", **body).json()["sentences"]
    graphs = default_parser.parse_document(text, confidence=True)
    assert [(s["id"], s["offset"]) for s in found] == [(g.id, g.metadata["offset"]) for g in graphs]
    assert [mrp.from_json(s["results"][0]["mrp"], "") for s in found] == graphs
    assert [s["results"][0]["facts"] for s in found] == [
        [fact.to_json() for fact in graph.facts()] for graph in graphs
    ]


def test_a_body_is_read_as_what_it_is(serve, http):
    address, markdown = serve() + "documents", {"content-type": "text/markdown"}
    for body, expected in [
        ({"data": {"text": "Zoë & Kim left."}}, ["Zoë & Kim left."]),
        ({"content": "text=Kim left.", "headers": AS_CURL}, ["Kim left."]),
        ({"content": '{\n "text": "Kim left."\n}', "headers": AS_CURL}, ["Kim left."]),
        (
            {"content": "E=mc2 is 100% true & 1+1.\n", "headers": AS_CURL},
            ["E=mc2 is 100% true & 1+1."],
        ),
        ({"content": "Kim left.\n\n    Lee too", "headers": AS_CURL}, ["Kim left.", "Lee too"]),
        ({"content": "<!-- a -->\nKim left.\n\n    ls", "headers": markdown}, ["Kim left."]),
        ({"json": {"text": "id,text"}}, ["id,text"]),
        ({"content": ""}, []),
    ]:
        found = http.post(address, **body).json()["sentences"]
        assert [sentence["input"] for sentence in found] == expected


def test_a_bad_sentence_of_a_document_stops_no_other(serve, http):
    text = f"{'a' * 3000}\n\nOwls hunt."
    bad, good = http.post(serve() + "documents", content=text).json()["sentences"]
    assert (bad["readings"], good["readings"]) == (0, 1) and "2,500 characters" in bad["error"]


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("parse", 400, "parameter input"),
        ("parse?input=caf%E9", 400, "UTF-8"),
        (OWLS + "&results=0", 400, "results must be"),
        (OWLS + "&mrs=latex", 400, "mrs must be json, simple or null"),
        (OWLS + "&properties=maybe", 400, "true or false"),
        ("parse?input=" + "🙂" * 2001, 413, "over 2,000 characters"),
        ("documents", 405, "Method"),
        ("generate", 404, "Not Found"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_wrong_request_gets_its_cause(serve, http, path, status, cause):
    found, message = refusal(http.get(serve() + path))
    assert found == status and cause in message


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"content": b"a" * 101}, 413, "over 100 bytes"),
        ({"content": [b"a" * 60] * 2}, 413, "over 100 bytes"),  # in chunks, without a length
        ({"content": b"Go. Run. Hide."}, 413, "over 2 sentences"),
        ({"content": b"caf\xe9"}, 400, "not UTF-8 at byte 4"),
        ({"content": "Go.".encode("utf-16-le")}, 400, "NUL"),
        ({"json": ["Go."]}, 400, '"text" is a string'),
        ({"content": b"{", "headers": {"content-type": "application/json"}}, 400, "broken JSON"),
        ({"files": {"file": b"Go."}}, 415, "text/plain"),
        ({"data": {"input": "Go."}}, 400, 'only the field "text"'),
        ({"content": "text=AT&T left.", "headers": AS_CURL}, 400, 'only the field "text"'),
        ({"content": '["Go."]', "headers": AS_CURL}, 400, '"text" is a string'),
        ({"content": "<html><p>Go.</p></html>"}, 415, "looks like HTML"),
        ({"content": "id,text\n1,Go.", "headers": AS_CURL}, 415, "looks like a table"),
        ({"content": "name,review\r\nKim,Good."}, 415, "looks like a table"),
        ({"content": b"%PDF-1.7\n\xe2\xe3"}, 415, "looks like PDF"),
        ({"content": "# ::id 1\n(g / go-02)"}, 415, "looks like a file of graphs"),
    ],
)
def test_a_wrong_document_gets_its_cause(serve, http, body, status, cause):
    address = serve(document_bytes=100, document_sentences=2)
    found, message = refusal(http.post(address + "documents", **body))
    assert found == status and cause in message


def test_an_upload_that_stalls_gives_up_its_place(serve, http):
    address = serve(upload_seconds=0.05, requests=1)
    with socket.create_connection(("127.0.0.1", urlsplit(address).port)) as stalled:
        stalled.sendall(b"POST /documents HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n")
        assert stalled.recv(12) == b"HTTP/1.1 408"
    assert http.get(address + OWLS).status_code == 200


def test_one_request_too_many_is_refused_while_the_others_wait(
    serve, http, default_parser, monkeypatch
):
    release, parse = threading.Event(), default_parser.parse_sentences
    monkeypatch.setattr(default_parser, "parse_sentences", lambda *a: release.wait() and parse(*a))
    address = serve(requests=3)
    with ThreadPoolExecutor(4) as pool:
        responses = as_completed([pool.submit(http.get, address + OWLS) for _ in range(4)], 120)
        try:
            refused = next(responses).result()
        finally:
            release.set()
        assert [response.result().json()["readings"] for response in responses] == [1, 1, 1]
    assert refusal(refused) == (503, "3 requests are waiting, which is the limit; try again soon")
    assert refused.headers["retry-after"] == "1"
    assert http.get(address + OWLS).status_code == 200


@pytest.fixture
def failing(default_parser, monkeypatch):
    """A parser that fails on one word, and quotes it."""
    parse = default_parser.parse_sentences

    def parse_or_fail(sentences, *options):
        for sentence in sentences:
            if "private" in sentence.text:
                raise KeyError(sentence.text)
        return parse(sentences, *options)

    monkeypatch.setattr(default_parser, "parse_sentences", parse_or_fail)
    return default_parser


def test_a_fault_is_logged_without_the_text(serve, http, failing, caplog):
    address = serve(failing)
    assert http.get(address + "parse?input=private").status_code == 500
    logged = "".join(r.getMessage() for r in caplog.records if not r.name.startswith("http"))
    assert "KeyError" in logged and "private" not in logged
    assert http.get(address + OWLS).status_code == 200


def test_a_fault_spares_the_requests_that_are_parsed_with_it(failing):
    worker, all_wait = Worker(failing), threading.Event()
    worker._thread.submit(all_wait.wait, 60)
    question = answers.question({}, failing)
    sentences = (failing.sentence(Item(Graph("1", text))) for text in ("Go.", "private", "Run."))

    async def together():
        tasks = [asyncio.create_task(worker.answers([own], question)) for own in sentences]
        await asyncio.sleep(0)
        all_wait.set()
        return await asyncio.gather(*tasks, return_exceptions=True)

    (first,), fault, (last,) = asyncio.run(together())
    assert (first["input"], type(fault), last["input"]) == ("Go.", KeyError, "Run.")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1"}, 200),
        ({"Host": "[::1]:1"}, 200),
        ({"Host": "localhost.example"}, 403),
        ({"Host": "["}, 403),
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
        ({"Host": "localhost:1", "Origin": "http://localhost:2"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Sec-Fetch-Site": "none"}, 200),
    ],
)
def test_other_sites_cannot_call_it(serve, http, headers, status):
    address = serve()
    assert http.get(address + OWLS, headers=headers).status_code == status
    posted = http.post(address + "documents", content="Go.", headers=headers)
    assert posted.status_code == status and posted.headers["cache-control"] == "no-store"


def test_another_site_may_link_to_the_page_but_not_frame_it(serve, http):
    page = http.get(serve(), headers={"Sec-Fetch-Site": "cross-site"})
    assert page.status_code == 200
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]


def test_a_server_for_other_machines_answers_to_any_name(serve, http):
    assert http.get(serve(name=None) + OWLS, headers={"Host": "a.example"}).status_code == 200


def test_a_model_without_scope_refuses_mrs_and_its_page_does_not_ask(serve, http, small_archive):
    address = serve(mrp_parser.load(small_archive))
    status, cause = refusal(http.get(address + OWLS + "&mrs=json"))
    assert status == 400 and "no types, properties or scope" in cause
    assert 'data-query="mrp=json&amp;facts=json"' in http.get(address).text
    assert http.get(address + OWLS + "&mrp=json&facts=json").json()["readings"] == 1


def test_the_command_listens_on_loopback_and_logs_no_text(http):
    script = "import sys; sys.modules.update(torch=None, pygraphviz=None, scipy=None)\n"
    script += "from mrp_parser.cli import main; sys.exit(main(['serve', '--port', '0']))"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as server:
        try:
            address = server.stdout.readline().split()[-1]
            answer = http.get(address + OWLS + "&facts=json&mrs=simple").json()
        finally:
            server.send_signal(signal.SIGINT)
        assert server.communicate(timeout=60) == ("", "mrp-parser: interrupted\n")
    assert address.startswith("http://127.0.0.1:")
    assert answer["results"][0]["facts"][0]["lemma"] == "hunt"


def test_a_port_in_use_is_one_line(capsys):
    with listening.listen("127.0.0.1", 0) as taken:
        assert main(["serve", "--port", str(taken.getsockname()[1])]) == 1
    assert capsys.readouterr().err.endswith("already in use; choose another --host or --port\n")
