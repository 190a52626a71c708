"""Installs the project as a user would, and runs the real commands away from the checkout."""

import json
import os
import shutil
import site
import subprocess
import sys
import tarfile
import venv
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
# Git's variables could point at the checkout's repository, and PYTHONPATH at its code.
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if name != "PYTHONPATH" and not name.startswith("GIT_")
}


def run(*command, cwd, **variables):
    result = subprocess.run(
        command, cwd=cwd, env=ENVIRONMENT | variables, capture_output=True, text=True, timeout=600
    )
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout


def files(root):
    paths = (path for path in root.rglob("*") if "__pycache__" not in path.parts)
    return {path.relative_to(root) for path in paths if path.is_file()}


@dataclass(frozen=True)
class Installation:
    bin: Path
    libraries: Path

    @property
    def package(self):
        return self.libraries / "mrp_parser"


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of the working tree, with its uncommitted changes."""
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    copy = tmp_path_factory.mktemp("repository")
    names = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in names.split("\0"):
        if (ROOT / name).is_file() or (ROOT / name).is_symlink():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name, follow_symlinks=False)
    settings = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    run("git", "init", cwd=copy)
    run("git", "add", ".", cwd=copy)
    run("git", *settings, "commit", "--no-gpg-sign", "--no-verify", "-m", "Copy", cwd=copy)
    return copy


@pytest.fixture(scope="module")
def distributions(repository, tmp_path_factory):
    """An sdist, and the wheel built from it."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, cwd=repository)
    return folder


@pytest.fixture(scope="module", params=["wheel", "git"])
def installation(request, repository, tmp_path_factory):
    if request.param == "wheel":
        (source,) = request.getfixturevalue("distributions").glob("*.whl")
    else:
        source = f"git+{repository.as_uri()}"
    folder = tmp_path_factory.mktemp("venv")
    venv.create(folder, symlinks=True)
    python = folder / "bin" / "python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", source, cwd=folder)
    # Borrowing our libraries saves installing torch again. Python reads no .pth files in the
    # borrowed folder, so the editable install stays out of sight.
    (libraries,) = folder.glob("lib/*/site-packages")
    (libraries / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    return Installation(folder / "bin", libraries)


def test_the_sdist_holds_no_allennlp_source(distributions):
    (sdist,) = distributions.glob("*.tar.gz")
    with tarfile.open(sdist) as archive:
        assert not [name for name in archive.getnames() if "/allennlp/" in name]


def test_both_packages_come_from_the_installation(installation, tmp_path):
    code = "import allennlp, mrp_parser; print(allennlp.__path__[0]); print(mrp_parser.__path__[0])"
    paths = run(installation.bin / "python", "-c", code, cwd=tmp_path).splitlines()
    assert paths == [str(installation.libraries / "allennlp"), str(installation.package)]


@pytest.mark.parametrize("folder", ["training_config", "fixtures"])
def test_data_folders_are_installed_whole(installation, repository, folder):
    assert files(installation.package / folder) == files(repository / folder) != set()


def test_both_licences_are_installed(installation):
    (ours,) = installation.libraries.glob("mrp_parser-*.dist-info/licenses/LICENSE")
    for licence in (ours, installation.libraries / "allennlp" / "LICENSE"):
        assert "Apache License" in licence.read_text()


def test_mrp_parser_scores_a_file(installation, tmp_path):
    dev = installation.package / "fixtures" / "eds" / "dev.mrp"
    output = run(installation.bin / "mrp-parser", "score", dev, dev, "--json", cwd=tmp_path)
    assert json.loads(output)["all"]["f"] == 1


def test_init_train_predict_and_evaluate(installation, tiny_encoder, tmp_path):
    # A model cache in which the default encoder is tiny.
    cache, project = tmp_path / "cache", tmp_path / "my parser"
    cached = cache / "models--sentence-transformers--all-MiniLM-L6-v2"
    shutil.copytree(tiny_encoder, cached / "snapshots" / ("0" * 40))
    (cached / "refs").mkdir()
    (cached / "refs" / "main").write_text("0" * 40)
    offline = {"HF_HUB_CACHE": str(cache), "HF_HUB_OFFLINE": "1"}

    def allennlp(*arguments):
        run(installation.bin / "allennlp", *arguments, cwd=tmp_path, **offline)

    command = run(installation.bin / "mrp-parser", "init", project.name, cwd=tmp_path)
    run("sh", "-c", command.splitlines()[-1], cwd=tmp_path, **offline)
    shutil.move(project / "runs" / "eds_stack_lstm" / "model.tar.gz", tmp_path)
    shutil.rmtree(project)
    shutil.rmtree(cache)

    (tmp_path / "input.jsonl").write_text('{"input": "Owls hunt."}\n')
    allennlp("predict", "model.tar.gz", "input.jsonl", "--output-file", "output.mrp")
    graph = json.loads((tmp_path / "output.mrp").read_text())
    assert graph["input"] == "Owls hunt."
    assert isinstance(graph["nodes"], list)

    dev = installation.package / "fixtures" / "eds" / "dev.mrp"
    allennlp("evaluate", "model.tar.gz", dev, "--output-file", "metrics.json")
    assert "mrp_f1" in json.loads((tmp_path / "metrics.json").read_text())
    assert not cache.exists()


def check_parsing(installation, folder):
    text, cache = "Everybody wants to meet John.", {"MRP_PARSER_CACHE": str(folder / "models")}
    command = installation.bin / "mrp-parser", "parse", "--text", text
    graph = json.loads(run(*command, cwd=folder, **cache))
    ids = {node["label"]: node["id"] for node in graph["nodes"]}
    subjects = {
        edge["source"]: edge["target"] for edge in graph["edges"] if edge["label"] == "ARG1"
    }
    assert graph["tops"] == [ids["_want_v_1"]]
    assert subjects[ids["_want_v_1"]] == subjects[ids["_meet_v_1"]] == ids["person"]
    assert files(installation.package / "archives") == files(ROOT / "mrp_parser" / "archives")


def test_the_default_model_parses(installation, tmp_path):
    check_parsing(installation, tmp_path)


@pytest.fixture(scope="module")
def slim_environment(tmp_path_factory):
    venv.create(folder := tmp_path_factory.mktemp("slim"), symlinks=True)
    return folder


@pytest.fixture(scope="module", params=["wheel", "git"])
def slim(request, repository, slim_environment, tmp_path_factory):
    """With its own dependencies, and no others."""
    source = f"git+{repository.as_uri()}#subdirectory=slim"
    if request.param == "wheel":
        folder = tmp_path_factory.mktemp("dist")
        run(sys.executable, "-m", "build", "--outdir", folder, "slim", cwd=repository)
        (source,) = folder.glob("*.whl")
    pip = sys.executable, "-m", "pip", "--python", slim_environment / "bin" / "python"
    constraints = "--constraint", ROOT / "constraints.txt"
    run(*pip, "install", "--no-compile", *constraints, source, cwd=slim_environment)
    yield Installation(slim_environment / "bin", *slim_environment.glob("lib/*/site-packages"))
    run(*pip, "uninstall", "--yes", "mrp_parser_slim", cwd=slim_environment)


def test_the_slim_distribution_parses_converts_and_scores(slim, eds_fixtures, tmp_path):
    assert not {"torch", "transformers", "allennlp", "scipy"} & set(os.listdir(slim.libraries))
    check_parsing(slim, tmp_path)
    command, dev = slim.bin / "mrp-parser", eds_fixtures / "dev.mrp"
    assert "_hunt_v_1<5:9> LBL" in run(
        command,
        "parse",
        "--text",
        "Owls hunt.",
        "--to",
        "mrs",
        cwd=tmp_path,
        MRP_PARSER_CACHE="models",
    )
    run(command, "convert", dev, "-o", "dev.penman", cwd=tmp_path)
    scores = json.loads(run(command, "score", dev, "dev.penman", "--json", cwd=tmp_path))
    assert scores["all"]["f"] == 1


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        ("parse --text Hi --precision float32", "pip install .`"),
        ("parse --text Hi --device cuda", "pip install .`"),
        ("parse --text Hi --model {archive}", "pip install .`"),
        ("export {archive} -o out", "pip install .`"),
        ("ensemble {archive} {archive} -o out", "pip install .`"),
        ("init", "pip install .`"),
        ("study a.jsonnet --train a.mrp --dev a.mrp", "pip install .`"),
        ("parse --text Hi -o out.svg", "pip install pygraphviz font-roboto"),
        ("report {dev} {dev} -o out.html", "pip install pygraphviz font-roboto"),
        ("serve", "pip install starlette uvicorn"),
        ("oracle {amr}", "pip install scipy"),
        ("parse --text Hi --workers 1", "[dask]"),
    ],
)
def test_the_slim_distribution_says_what_to_install(slim, fixtures, tmp_path, arguments, remedy):
    paths = {
        "archive": ROOT / "tests/archives/format-1/stack-lstm.tar.gz",
        "dev": fixtures / "eds/dev.mrp",
        "amr": fixtures / "amr/dev.amr",
    }
    command = slim.bin / "mrp-parser", *(word.format(**paths) for word in arguments.split())
    result = subprocess.run(command, cwd=tmp_path, env=ENVIRONMENT, capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1), result.stderr
    assert remedy in result.stderr and not os.listdir(tmp_path)
