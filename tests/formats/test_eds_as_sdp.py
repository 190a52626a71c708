"""The commands that write an EDS as DM."""

from dataclasses import replace

import pytest

from mrp_parser import formats
from mrp_parser.frameworks.sdp import Dm
from mrp_parser.graphs import dm


def test_convert_writes_dm_over_the_tokens_of_the_dm_framework(run, fixtures):
    status, _, errors = run("convert", fixtures / "eds/train.mrp", "-o", "dm.sdp")
    assert status == 0 and "the text; mrp has" in errors
    pairs = zip(formats.read(fixtures / "eds/train.mrp"), formats.read("dm.sdp"), strict=True)
    for eds, written in pairs:
        assert [t.form for t in written.tokens] == [t.form for t in Dm().tokenize(eds.input)]
        assert written.edges and tuple(sorted(written.edges)) == dm.from_eds(eds).edges
    assert run("validate", "dm.sdp")[0] == 0


def test_eds_without_its_text_is_refused_with_the_remedy(run, fixtures):
    graph = next(formats.read(fixtures / "eds/dev.mrp"))
    formats.write([replace(graph, input=None)], "bare.eds")
    status, output, errors = run("convert", "bare.eds", "--to", "sdp")
    assert status and "--texts" in errors and "\t" not in output


@pytest.mark.parametrize("text", ["Owls don't hunt.", "_"])
def test_parse_writes_dm(run, small_archive, text):
    assert run("parse", "--model", small_archive, "--text", text, "-o", "dm.sdp")[0] == 0
    (graph,) = formats.read("dm.sdp")
    assert [t.form for t in graph.tokens] == [t.form for t in Dm().tokenize(text)]


def test_the_dm_config_trains_on_converted_eds(run, fixtures, configs, tiny_overrides):
    from allennlp.commands.train import train_model_from_file
    from allennlp.common.plugins import import_plugins

    import_plugins()
    run("convert", fixtures / "eds/dev.mrp", "-o", "dm.sdp")
    paths = {"train_data_path": "dm.sdp", "validation_data_path": "dm.sdp"}
    train_model_from_file(configs / "dm.jsonnet", "run", tiny_overrides | paths)
    assert run("parse", "--model", "run/model.tar.gz", "dm.sdp", "-o", "parsed.mrp")[0] == 0
    assert [graph.framework for graph in formats.read("parsed.mrp")] == ["dm"] * 10
