"""Nothing here imports the component, which spaCy must find through its entry point."""

import pickle
import subprocess
import sys

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from mrp_parser.parsing.parser import Parser

TEXT = "# 🦉 News\r\n\r\nKim did not sign the\r\ndeal. Owls hunt mice.\n\n```\nx = run()\n```\n"


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("mrp_parser")
    return nlp


def records(doc):
    return [fact.to_json() for fact in doc._.mrp_facts]


def test_a_blank_pipeline_gets_the_sentences_of_parse_document(nlp, default_parser):
    doc = nlp(TEXT)
    expected = default_parser.parse_document(TEXT)
    assert [(g.input, g.nodes, g.edges, g.metadata["offset"]) for g in doc._.mrp_graphs] == [
        (g.input, g.nodes, g.edges, g.metadata["offset"]) for g in expected
    ]
    sign, hunt = doc._.mrp_facts
    assert (sign.lemma, sign.negated, sign.tense) == ("sign", True, "past")
    assert 0 < sign.confidence <= 1
    deal = sign.arguments["ARG2"]
    assert doc.char_span(deal.start, deal.end).text == "the\r\ndeal"
    span = list(doc.sents)[-1]._.mrp_nodes[hunt.node]
    assert (span.text, span.label_) == ("hunt", "_hunt_v_1")


def test_the_sentences_of_the_pipeline_are_kept(nlp):
    words = ["Owls", "hunt", "\n", "Mice", "hide", "\n"]
    doc = nlp(Doc(nlp.vocab, words, sent_starts=[True, False, True, False, False, True]))
    found = [[fact.word for fact in sentence._.mrp_facts] for sentence in doc.sents]
    assert found == [[("hunt", 5, 9)], [("hide", 17, 21)], []]


@pytest.mark.parametrize("text", ["", " \n ", "```\ncode\n```"])
def test_a_document_without_sentences(nlp, text):
    assert nlp(text)._.mrp_graphs == []


def test_a_sentence_over_the_limits_spoils_no_other(nlp, caplog):
    doc = nlp("x" * 3000 + " is long.\n\nOwls hunt.")
    assert [graph.input for graph in doc._.mrp_graphs] == ["Owls hunt."]
    assert "no graph at character 0" in caplog.text


def test_pipe_parses_many_documents_at_once(nlp, monkeypatch):
    sizes, parse_batch = [], Parser.parse_batch

    def counted(self, batch, **options):
        sizes.append(len(batch))
        return parse_batch(self, batch, **options)

    monkeypatch.setattr(Parser, "parse_batch", counted)
    docs = nlp.pipe(["Owls hunt.", "", "Mice hide. Kim left."], batch_size=10)
    lemmas = [[fact.lemma for fact in doc._.mrp_facts] for doc in docs]
    assert (lemmas, sizes) == ([["hunt"], [], ["hide", "leave"]], [3])


def test_saved_and_joined_documents_keep_their_facts(nlp):
    doc = nlp(TEXT)
    saved = DocBin(docs=[doc], store_user_data=True).to_bytes()
    (loaded,) = DocBin().from_bytes(saved).get_docs(spacy.blank("en").vocab)
    assert records(loaded) == records(doc) != []
    joined = Doc.from_docs([nlp("Mice hide."), doc])
    words = [joined.text[fact.word.start : fact.word.end] for fact in joined._.mrp_facts]
    assert words == ["hide", "sign", "hunt"]


def test_a_pickled_component_loads_its_model_again(nlp):
    component = pickle.loads(pickle.dumps(nlp.get_pipe("mrp_parser")))
    assert records(component(nlp.make_doc(TEXT))) == records(nlp(TEXT))


def test_several_processes_in_a_program_that_imports_only_spacy():
    program = """
import spacy, sys
nlp = spacy.blank("en")
print("mrp_parser.graphs" in sys.modules)
nlp.add_pipe("mrp_parser", config={"threads": 2})
nlp("This starts the parent's threads.")
docs = nlp.pipe(["Owls hunt.", "Mice hide.", "Kim left."], n_process=2, batch_size=1)
print(*(fact.lemma for doc in docs for fact in doc._.mrp_facts))
"""
    result = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, timeout=300
    )
    assert result.stdout == "False\nhunt hide leave\n", result.stderr
