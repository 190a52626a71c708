"""A model grows to take new labels, and keeps what it knew."""

import shutil
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pytest
import torch
from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.common.plugins import import_plugins
from allennlp.models import Model, load_archive
from allennlp.predictors import Predictor

from mrp_parser import formats
from mrp_parser.arrays import log_softmax
from mrp_parser.decoders.transition import reranking
from mrp_parser.errors import MrpParserError
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node
from mrp_parser.networks.growth import grow_weights
from mrp_parser.plugin.vocabulary import inventory_of, survey, with_inventory
from mrp_parser.scoring import score

# A new kind, role, property, label rule and suffix.
NOVEL = Graph(
    "novel",
    "Zyxq glorped.",
    "eds",
    nodes=(
        Node(0, "alien", (Anchor(0, 4),), (("NUM", "sg"),)),
        Node(1, "_glorp_v_into", (Anchor(5, 13),)),
    ),
    edges=(Edge(1, 0, "AGENT"),),
    tops=(1,),
)


@pytest.mark.parametrize(
    ("name", "known"),
    [
        *((name, 25) for name in ("eds_stack_lstm", "eds_stack_transformer", "eds_hit_scir")),
        *((name, 1) for name in ("psd", "ud_swap", "ud_enhanced", "ucca", "amr")),
    ],
)
def test_every_weight_keeps_its_meaning(
    build_parser, tensors, configs, tiny_overrides, name, known
):
    overrides = {"dataset_reader.max_instances": known, "model.precision": "float32"}
    reader, old = build_parser(name, overrides)
    old_system = old.inventory.decoder.system
    old_system.ALLOWANCE, old_system.RESERVE = 8, 20  # random weights would use any budget up
    params = Params.from_file(configs / f"{name}.jsonnet", tiny_overrides | overrides)
    reader.max_instances = None
    further = list(reader.read(params["train_data_path"]))[known:]
    if name.startswith("eds"):
        further.append(reader.text_to_instance(NOVEL))
    for instance in further:
        reader.apply_token_indexers(instance)
    counted, sentences = survey(further, None)
    inventory = inventory_of(old.vocab).extended(sentences)
    vocabulary = with_inventory(inventory, old.vocab, counted)
    new = Model.from_params(params["model"], vocab=vocabulary).eval()
    new_system = new.inventory.decoder.system
    new_system.ALLOWANCE, new_system.RESERVE = 8, 20
    new.load_state_dict(grow_weights(old, new))
    assert len(new_system.roles) > len(old_system.roles)
    assert bool(old_system.macros.merges) == name.startswith("eds_stack")

    @torch.no_grad()
    def behaviour(model):
        """Its actions on some old sentences, their scores, and those of the old rules."""
        batch = tensors(
            reader, model, islice(reader.read(params["train_data_path"]), min(known, 6))
        )
        sentences = batch["sentence"]
        (network,), decoder, framework = (
            model.members,
            model.inventory.decoder,
            old.inventory.framework,
        )
        words = network.words(batch["words"], [len(sentence.tokens) for sentence in sentences])
        golds, best = list(map(framework.to_skeleton, sentences)), []

        def note_best(_, arguments, logits):
            best.extend(log_softmax(logits.numpy(), decoder.legal(arguments[1])).max(1))

        network.heads.action_scorer.register_forward_hook(note_best)
        encoded = network.bind(words)
        beams = decoder.search(encoded, encoded.lengths, range(len(sentences)))
        actions = [[decoder.system.actions[action] for action in h.actions] for (h,) in beams]
        scores = {None: torch.tensor(best)}
        if network.heads.reranker:
            trees = enumerate(map(framework.constituents, golds))
            judged = [reranking.tree_scores([t], encoded, row, decoder.roles) for row, t in trees]
            scores["reranker"] = torch.tensor(judged)

        # Every vertex is scored, also one whose kind leaves no choice.
        tagging, tagger = model.inventory.tagging, network.tagger
        tagging._settled = {}
        hidden = tagger._hidden(words.vectors, tagging.targets(sentences, golds, False).query)
        for (tag, lexicon), output in zip(tagging.lexicons.items(), tagger.outputs, strict=True):
            if tag in old.inventory.lexicons:
                rules = [lexicon.rules.index(rule) for rule in old.inventory.lexicons[tag].rules]
                trust = range(len(lexicon.rules), output.out_features)
                scores[tag] = output(hidden)[:, [*rules, *trust]]
        return actions, scores

    (actions, scores), (old_actions, old_scores) = behaviour(new), behaviour(old)
    assert actions == old_actions
    # The new actions take a little of the probability.
    torch.testing.assert_close(scores.pop(None), old_scores.pop(None), rtol=0, atol=0.01)
    torch.testing.assert_close(scores, old_scores)


@pytest.fixture
def train(configs, monkeypatch):
    import_plugins()
    # Training would otherwise take over the logging of all later tests.
    monkeypatch.setattr("allennlp.common.logging.prepare_global_logging", lambda *_, **__: None)

    def run(folder, overrides, name="eds_stack_lstm", **options):
        train_model(Params.from_file(configs / f"{name}.jsonnet", overrides), folder, **options)
        return folder / "model.tar.gz"

    return run


@pytest.fixture
def archive(tmp_path):
    source = Path(__file__).parents[1] / "archives/format-1/stack-lstm.tar.gz"
    return shutil.copy(source, tmp_path / "model.tar.gz")


def from_archive(path):
    return {"model": {"type": "from_archive", "archive_file": str(path)}}


def parse(archive, graphs):
    predictor = Predictor.from_archive(load_archive(archive))
    parsed = predictor.predict_batch_json([{"id": g.id, "input": g.input} for g in graphs])
    return [formats.mrp.from_json(graph, "") for graph in parsed]


def test_fine_tuning_starts_as_the_old_model_and_learns_the_new_labels(
    train, archive, eds_fixtures, tmp_path
):
    data = str(tmp_path / "novel.mrp")
    formats.write([replace(NOVEL, id=str(number)) for number in range(6)], data)
    overrides = {"train_data_path": data, "validation_data_path": data}
    still = {"trainer.num_epochs": 1, "trainer.optimizer": {"type": "sgd", "lr": 0}}
    grown = train(tmp_path / "grown", from_archive(archive) | overrides | still)
    old = [
        graph for name in ("train", "dev") for graph in formats.read(eds_fixtures / f"{name}.mrp")
    ]
    assert parse(grown, old) == parse(archive, old)
    assert score([NOVEL], parse(grown, [NOVEL])).total.f1 < 0.6
    assert "yxq" in load_archive(grown).model.vocab.get_token_to_index_vocabulary("suffix")

    # An archive that was itself fine-tuned, and that must outlive both its ancestors.
    Path(archive).unlink()
    overrides |= {"data_loader.batches_per_epoch": 100, "trainer.optimizer.lr": 0.01}
    tuned = train(tmp_path / "tuned", from_archive(grown) | overrides | {"trainer.num_epochs": 1})
    shutil.rmtree(tmp_path / "grown")
    for path in tuned, tuned.parent:
        assert score([NOVEL], parse(path, [NOVEL])).total.f1 == 1


def test_fine_tuning_refuses_another_framework_and_spares_its_archive(train, archive, tmp_path):
    with pytest.raises(MrpParserError, match="it parses eds, but the config is for dm"):
        train(tmp_path / "run", from_archive(archive), "dm")
    with pytest.raises(MrpParserError, match="needs another folder"):
        train(tmp_path, from_archive(archive), force=True)
    assert [path.name for path in tmp_path.iterdir()] == ["model.tar.gz"]
