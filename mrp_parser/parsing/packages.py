"""`--include-package`: importing the user's own code, which registers the parts of a model."""

import importlib
import os
import pkgutil
import sys

from mrp_parser.errors import MrpParserError
from mrp_parser.parsing.process import keeping_logger_class


def include(*packages: str) -> None:
    """With their submodules, and from the working directory too, as AllenNLP has it."""
    with keeping_logger_class():
        for package in packages:
            if package != "mrp_parser":  # each command imports what it needs of that
                _include(package)


def _include(package: str) -> None:
    if not all(map(str.isidentifier, package.split("."))):
        raise MrpParserError(f"--include-package takes a name as for `import`, not {package!r}")
    importlib.invalidate_caches()
    sys.path.insert(0, folder := os.getcwd())
    try:
        _import_all(package)
    except ModuleNotFoundError as error:
        raise MrpParserError(f"cannot import the package {package}: {error}") from error
    finally:
        sys.path.remove(folder)


def _import_all(name: str) -> None:
    module = importlib.import_module(name)
    for inner in pkgutil.iter_modules(getattr(module, "__path__", [])):
        if not inner.name.startswith(("_", "test")):
            _import_all(f"{name}.{inner.name}")
