"""Reads a grammar's vocabulary from its folder."""

import re
import warnings
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

from mrp_parser.errors import InputError
from mrp_parser.labels.english import key
from mrp_parser.labels.grammar import Grammar, Surface, Synopsis, entry_key

if TYPE_CHECKING:
    import delphin.semi

_IRREGULAR_FORMS = "irregs.tab"
_INCLUDE = re.compile(r"^\s*include:\s*(.+?)\s*$", re.MULTILINE)
_ENCODING = "utf-8-sig"
# The first letter of an inflectional rule's name, such as V_PST_OLR.
_PARTS_OF_SPEECH = {"n": "n", "v": "v", "j": "a", "a": "a"}
# With this form, the ERG only keeps a rule from applying to a word.
_NO_FORM = "nevermatchform"


def read_grammar(path: str | Path) -> Grammar:
    """`path` is a grammar's folder, or the `etc` in it. `irregs.tab` is optional."""
    folder = Path(path).expanduser()
    if not folder.is_dir():
        raise InputError("no such folder", str(path))
    top = _top_file(folder)
    places: dict[tuple[Synopsis, ...], int] = {}
    entries, prefixes = defaultdict(list), set()
    for name, predicate in sorted(_load(top).predicates.items()):
        if name.startswith("*"):  # the top of PyDelphin's hierarchy
            continue
        synopses = tuple(sorted(set(map(_synopsis, predicate or ()))))
        entries[entry_key(name)].append(f"{name} {places.setdefault(synopses, len(places))}")
        if (surface := Surface.of(name)) and surface.is_prefix:
            prefixes.add(key(surface.lemma))
    if not entries:
        raise InputError("the SEM-I has no predicates", str(top))
    etc = top.parent.resolve()
    tables = [etc / _IRREGULAR_FORMS, etc.parent / _IRREGULAR_FORMS][: 1 + (etc.name == "etc")]
    table = next(filter(Path.is_file, tables), None)
    return Grammar(
        {name: " ".join(fields) for name, fields in entries.items()},
        list(places),
        _irregular_forms(table) if table else {},
        sorted(prefixes),
    )


def _top_file(folder: Path) -> Path:
    """The file of the SEM-I that no other includes."""
    paths = sorted(folder.glob("etc/*.smi")) or sorted(folder.glob("*.smi"))
    if not paths:
        raise InputError("no SEM-I (*.smi) is in this folder or in its etc", str(folder))
    includes = {path: _INCLUDE.findall(_text(path)) for path in paths}
    included = {name for names in includes.values() for name in names}
    tops = [path for path in paths if path.name not in included]
    # A checkout can hold stray parts that its SEM-I no longer includes.
    tops = [path for path in tops if includes[path]] or tops
    if len(tops) != 1:
        names = ", ".join(path.name for path in tops or paths)
        raise InputError(f"one file of the SEM-I must include the others: {names}", str(folder))
    return tops[0]


def _load(path: Path) -> "delphin.semi.SemI":
    from delphin import semi
    from delphin.exceptions import PyDelphinException, PyDelphinWarning

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", PyDelphinWarning)
            return semi.load(path, _ENCODING)
    except semi.SemISyntaxError as error:
        raise InputError(error.message, error.filename, error.lineno) from None
    except OSError as error:
        raise InputError(f"cannot include {error.filename}: {error.strerror}", str(path)) from None
    except (PyDelphinException, KeyError, ValueError, RecursionError) as error:
        raise InputError(f"not a valid SEM-I: {error}", str(path)) from None


def _synopsis(roles: "delphin.semi.Synopsis") -> Synopsis:
    others = [role for role in roles if role.name not in ("ARG0", "CARG")]
    return Synopsis(
        next((role.value for role in roles if role.name == "ARG0"), "u"),
        tuple(role.name for role in others if not role.optional),
        tuple(role.name for role in others if role.optional),
    )


def _irregular_forms(path: Path) -> dict[str, dict[str, list[str]]]:
    forms: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for number, line in enumerate(_text(path).splitlines(), 1):
        fields = line.partition(";")[0].lower().split()
        if fields in ([], ['"']):  # the whole table is one string in Lisp
            continue
        if len(fields) != 3:
            raise InputError("expected a form, a rule and a lemma", str(path), number)
        form, rule, lemma = fields
        if form != _NO_FORM and rule[0] in _PARTS_OF_SPEECH:
            lemmas = forms[_PARTS_OF_SPEECH[rule[0]]].setdefault(key(form), [])
            if key(lemma) not in lemmas:
                lemmas.append(key(lemma))
    return dict(forms)


def _text(path: Path) -> str:
    try:
        return path.read_text(_ENCODING)
    except UnicodeDecodeError:
        raise InputError("not UTF-8", str(path)) from None
    except OSError as error:
        raise InputError(error.strerror or "cannot be read", str(path)) from None
