import json
import os
import shutil
import signal
import string
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

ROOT = Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session", autouse=True)
def model_cache(tmp_path_factory):
    """All workers of a run share one, and it is not the user's."""
    folder = tmp_path_factory.getbasetemp()
    folder = (folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder) / "model-cache"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MRP_PARSER_CACHE", str(folder))
        yield folder


@pytest.fixture(scope="session")
def mrp_data():
    """The folder of real corpora."""
    if "MRP_DATA" not in os.environ:
        pytest.skip("MRP_DATA does not name a folder of corpora")
    return Path(os.environ["MRP_DATA"])


@pytest.fixture(scope="session")
def fixtures():
    return ROOT / "fixtures"


@pytest.fixture(scope="session")
def eds_fixtures(fixtures):
    return fixtures / "eds"


@pytest.fixture(scope="session")
def configs():
    return ROOT / "training_config"


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """A folder with a random BERT that spells words out and holds only 48 pieces."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("encoder")
    characters = string.ascii_lowercase + string.digits + string.punctuation
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters]
    pieces += ["##" + character for character in characters]
    (folder / "vocab.txt").write_text("\n".join(pieces))
    BertTokenizer.from_pretrained(folder, model_max_length=48).save_pretrained(folder)
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(pieces),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=48,
    )
    BertModel(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def tiny_overrides(tiny_encoder):
    """Makes any config train offline, in seconds."""
    return {
        "dataset_reader.token_indexers.pieces.model_name": tiny_encoder,
        "model.embedder.token_embedders.pieces.model_name": tiny_encoder,
        "model.state_encoder.hidden_dim": 32,
        "trainer.num_epochs": 1,
    }


@pytest.fixture(scope="session")
def small_archive(configs, tiny_overrides, tmp_path_factory):
    """An EDS model, trained just enough for its parses to be short."""
    from allennlp.commands.train import train_model_from_file
    from allennlp.common.plugins import import_plugins

    import_plugins()
    folder = tmp_path_factory.mktemp("small") / "model"
    overrides = tiny_overrides | {
        "trainer.num_epochs": 4,
        "data_loader.batch_sampler.max_pieces": 120,
        "validation_data_path": None,
        "trainer.validation_metric": "-loss",
        "model.precision": "float32",
    }
    train_model_from_file(configs / "eds_stack_lstm.jsonnet", folder, json.dumps(overrides))
    return (folder / "model.tar.gz").rename(folder.parent / "model.tar.gz")


@pytest.fixture(scope="session")
def build_parser(configs, tiny_overrides):
    """Builds a config's reader and its model, with random weights, in evaluation mode."""
    import torch
    from allennlp.common import Params
    from allennlp.common.plugins import import_plugins
    from allennlp.data import DatasetReader, Vocabulary
    from allennlp.models import Model

    import_plugins()

    def build(name="eds_stack_lstm", overrides=None, seed=0):
        overrides = tiny_overrides | (overrides or {})
        has_steps = "state_encoder" in Params.from_file(configs / f"{name}.jsonnet")["model"]
        if "model.state_encoder" in overrides or not has_steps:
            del overrides["model.state_encoder.hidden_dim"]
        overrides = json.dumps(overrides)
        params = Params.from_file(configs / f"{name}.jsonnet", overrides)
        reader = DatasetReader.from_params(params["dataset_reader"])
        instances = reader.read(params["train_data_path"])
        vocabulary = Vocabulary.from_params(params["vocabulary"], instances=instances)
        torch.manual_seed(seed)
        return reader, Model.from_params(params["model"], vocab=vocabulary).eval()

    return build


@pytest.fixture(scope="session")
def tensors():
    """Turns instances into a model's arguments."""
    from allennlp.data import Batch

    def convert(reader, model, instances):
        instances = list(instances)
        for instance in instances:
            reader.apply_token_indexers(instance)
        batch = Batch(instances)
        batch.index_instances(model.vocab)
        return batch.as_tensor_dict()

    return convert


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    from selenium import webdriver

    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("chromium and chromedriver are not on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync window-size=1400,1000"
    flags += " no-sandbox" if hasattr(os, "geteuid") and os.geteuid() == 0 else ""
    for flag in (*flags.split(), f"user-data-dir={tmp_path_factory.mktemp('profile')}"):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser
