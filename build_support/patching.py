"""The kinds of edit. Each raises `EditError` unless it applies exactly as written."""

import ast
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

# The Apache licence asks that changed files say so.
NOTICE = "# Changed from AllenNLP 2.10.1 by mrp_parser: see its docs/allennlp.md.\n"


class EditError(Exception):
    """The source is not what an edit expects."""


@dataclass(frozen=True)
class Replace:
    """Replaces text that occurs exactly `count` times."""

    path: str
    old: str
    new: str
    count: int = 1

    def apply(self, package: Path) -> None:
        source = _read(package / self.path)
        found = source.count(self.old)
        if found != self.count:
            raise EditError(f"{self.path}: expected {self.count} of {self.old!r}, found {found}")
        _write(package / self.path, source.replace(self.old, self.new))


@dataclass(frozen=True)
class Cut:
    """Replaces the text from the only `start` up to, but without, the next `end`."""

    path: str
    start: str
    end: str
    new: str = ""

    def apply(self, package: Path) -> None:
        before, *rest = _read(package / self.path).split(self.start)
        if len(rest) != 1 or self.end not in rest[0]:
            raise EditError(f"{self.path}: expected one {self.start!r}, and then {self.end!r}")
        _write(package / self.path, before + self.new + rest[0][rest[0].index(self.end) :])


@dataclass(frozen=True)
class Drop:
    """Deletes statements: `name`, `Class.member`, `import module` or `register key`."""

    path: str
    names: tuple[str, ...]

    def apply(self, package: Path) -> None:
        source = _read(package / self.path)
        module = ast.parse(source)
        statements = [(_name(node), node) for node in module.body]
        for owner in module.body:
            if isinstance(owner, ast.ClassDef):
                statements += [(f"{owner.name}.{_name(node)}", node) for node in owner.body]
        missing = set(self.names) - {name for name, _ in statements}
        if missing:
            raise EditError(f"{self.path}: no statement for {', '.join(sorted(missing))}")
        dropped = (node for name, node in statements if name in self.names)
        _write(package / self.path, _without(source, dropped))


@dataclass(frozen=True)
class Remove:
    """Deletes the modules and folders that match globs, and their imports in `__init__.py` files.

    AllenNLP imports all its submodules at start, so leaving a part unimported is not enough.
    """

    patterns: tuple[str, ...]

    def apply(self, package: Path) -> None:
        stale = set()
        for pattern in self.patterns:
            paths = list(package.glob(pattern))
            if not paths:
                raise EditError(f"nothing matches {pattern}")
            for path in paths:
                parts = path.relative_to(package.parent).with_suffix("").parts
                stale.add(f"import {'.'.join(parts)}")
                if path.is_dir():
                    shutil.rmtree(path)
                else:
                    # A folder that matched earlier may have held this file.
                    path.unlink(missing_ok=True)
        for init in package.rglob("__init__.py"):
            source = _read(init)
            imports = [node for node in ast.parse(source).body if _name(node) in stale]
            if imports:
                _write(init, _without(source, imports))


@dataclass(frozen=True)
class Edit:
    """The steps that serve one reason."""

    reason: str
    steps: tuple[Replace | Cut | Drop | Remove, ...]

    def apply(self, package: Path) -> None:
        try:
            for step in self.steps:
                step.apply(package)
        except (EditError, FileNotFoundError, SyntaxError) as error:
            raise EditError(f"cannot edit AllenNLP ({self.reason}): {error}") from error


def _name(node: ast.stmt) -> str | None:
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return name
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name
        case ast.Import(names=[ast.alias(name=name)]) | ast.ImportFrom(module=str(name)):
            return f"import {name}"
        case ast.Expr(ast.Call(ast.Call(ast.Attribute(attr="register"), [ast.Constant(key), *_]))):
            return f"register {key!s}"
    return None


def _without(source: str, statements: Iterable[ast.stmt]) -> str:
    numbers: set[int] = set()
    for node in statements:
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
        numbers.update(range(first, (node.end_lineno or first) + 1))
    lines = enumerate(source.split("\n"), start=1)
    return "\n".join(line for number, line in lines if number not in numbers)


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8").removeprefix(NOTICE)


def _write(path: Path, source: str) -> None:
    ast.parse(source, path.name)
    path.write_text(NOTICE + source, encoding="utf-8")
