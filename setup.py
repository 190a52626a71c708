"""Packages mrp_parser together with a mended AllenNLP (see docs/allennlp.md)."""

import runpy
import sys
import tomllib
from pathlib import Path

from setuptools import find_packages, setup

ROOT = Path(__file__).resolve().parent
BUNDLED = ".bundled"

# Build front ends do not put the project's folder on the path.
sys.path.insert(0, str(ROOT))
from build_support.bundle import prepare  # noqa: E402

prepare(ROOT / BUNDLED)

# This distribution has all that the slim one has.
SLIM = tomllib.loads((ROOT / "slim" / "pyproject.toml").read_text(encoding="utf-8"))
PLUGIN_REQUIRES = [
    "font-roboto>=0.0.1",
    "jsonnet>=0.20,<1",
    "matplotlib>=3.8,<4",
    "networkx>=3",
    "onnx-ir>=1.2,<2",
    "onnxscript>=0.7,<1",
    "overrides>=7.4,<8",
    "pygraphviz>=2.0,<3",
    "scipy>=1.11,<2",
    "torch>=2.6,<3",
    "transformers>=5,<6",
    "ufal.chu_liu_edmonds>=1.0.3,<2",
]
ALLENNLP_REQUIRES = [
    "cached-path>=1.6,<2",
    "tensorboardX>=2.6,<3",
    "termcolor>=1.1",
]
DASK_REQUIRES = SLIM["project"]["optional-dependencies"]["dask"]
SPACY_REQUIRES = SLIM["project"]["optional-dependencies"]["spacy"]
SPACY_FACTORIES = SLIM["project"]["entry-points"]["spacy_factories"]
SERVE_REQUIRES = SLIM["project"]["optional-dependencies"]["serve"]
DEV_REQUIRES = [
    "build>=1.2",
    "httpx>=0.28",
    "hypothesis>=6.100",
    "import-linter>=2.5",
    "mypy>=1.11",
    "pytest>=8",
    "pytest-xdist>=3.5",
    "ruff>=0.6",
    "scipy-stubs",
    "selenium>=4.20",
    "types-regex",
    "types-setuptools",
]

# Both land in mrp_parser/, still siblings, so that configs find fixtures by a relative path.
DATA_FOLDERS = {f"mrp_parser.{name}": name for name in ("training_config", "fixtures")}
README = ROOT / "README.md"

setup(
    name="mrp_parser",
    version=runpy.run_path(str(ROOT / "mrp_parser" / "__init__.py"))["__version__"],
    description="A parser from text to semantic graphs, as an AllenNLP plugin",
    long_description=README.read_text(encoding="utf-8") if README.exists() else "",
    long_description_content_type="text/markdown",
    license_expression="Apache-2.0",
    license_files=["LICENSE"],
    python_requires=">=3.11",
    packages=[
        *find_packages(include=["mrp_parser", "mrp_parser.*"]),
        *find_packages(BUNDLED, include=["allennlp", "allennlp.*"]),
        *DATA_FOLDERS,
    ],
    package_dir={"mrp_parser": "mrp_parser", "allennlp": f"{BUNDLED}/allennlp", **DATA_FOLDERS},
    package_data={
        **SLIM["tool"]["setuptools"]["package-data"],
        "allennlp": ["py.typed", "LICENSE"],
        **{package: ["**/*"] for package in DATA_FOLDERS},
    },
    install_requires=SLIM["project"]["dependencies"] + PLUGIN_REQUIRES + ALLENNLP_REQUIRES,
    extras_require={
        "dask": DASK_REQUIRES,
        "serve": SERVE_REQUIRES,
        "spacy": SPACY_REQUIRES,
        "dev": DEV_REQUIRES + DASK_REQUIRES + SERVE_REQUIRES + SPACY_REQUIRES,
    },
    entry_points={
        "console_scripts": ["allennlp=allennlp.__main__:run", "mrp-parser=mrp_parser.cli:main"],
        "spacy_factories": [f"{name}={target}" for name, target in SPACY_FACTORIES.items()],
    },
)
