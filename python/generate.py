"""Writes Python's typed functions and the function reference from the library's declarations.

Run it after changing a declaration. With --check it changes nothing, and fails if a file is out of date.
"""

import argparse
import json
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
NOTICE = "Written by python/generate.py from the declarations in src/ops. Edit those instead."
DOCSTRING_WIDTH = 100
PAGE_WIDTH = 120

#: A group, an operation or a parameter, as `wgpix catalogue` prints it.
Json = dict[str, Any]

#: For each kind of parameter: its annotation, and the function that readies it for the native module.
KINDS: dict[str, tuple[str, str | None]] = {
    "Array": ("ArrayIn", None),
    "ArrayLike": ("ArrayIn", None),
    "Arrays": ("Iterable[ArrayIn]", "list"),
    "Operand": ("Operand", None),
    "Mask": ("ArrayIn", None),
    "Table": ("Operand", None),
    "Bytes": ("ArrayIn", None),
    "Planes": ("ArrayIn | tuple[ArrayIn, ...]", None),
    "Number": ("float", None),
    "NumberOrArray": ("float | ArrayIn", None),
    "Numbers": ("float | Sequence[float]", None),
    "Matrix": ("ArrayLike", "as_rows"),
    "Matrices": ("ArrayLike", "as_matrices"),
    "Kernels": ("ArrayLike | Sequence[ArrayLike]", "as_kernels"),
    "Boxes": ("ArrayLike | Array", "as_boxes"),
    "Integer": ("int", None),
    "Count": ("int", None),
    "Sizes": ("Axes", "as_sizes"),
    "Orders": ("Axes", "as_integers"),
    "Lengths": ("float | Sequence[float]", None),
    "Flag": ("bool", None),
    "Axis": ("int", None),
    "Axes": ("Axes", "as_integers"),
    "AxesOrArray": ("Axes | Array", "as_axes_or_array"),
    "IndicesOrArray": ("Sequence[int] | ArrayIn", "as_indices_or_array"),
    "Shape": ("Axes", "as_integers"),
    "ShapeOrArray": ("Axes | ArrayIn", "as_shape"),
    "Sides": ("Axes", "as_integers"),
    "Widths": ("ArrayLike", "as_pairs"),
    "Range": ("tuple[float, float]", "tuple"),
    "DType": ("DTypeLike", "short_name"),
    "Name": ("str", None),
}
FIELD_TYPES = {"Number": "float", "Indices": "tuple[int, ...]", "Array": "Array"}

#: The keywords that each role adds, with their annotations.
MASK_AND_OUT = {"mask": "ArrayIn | None", "out": "Array | None"}
ADDED = {"elements": MASK_AND_OUT, "view": MASK_AND_OUT, "creation": {"engine": "Engine | None"}}

#: How a doctest shows a call, for each role that gives something other than one array.
SHOWN = {
    "query": "{}",
    "number": "{}",
    "per image": "{}  # doctest: +ELLIPSIS",
    "arrays": "[own.tolist() for own in {}]",
}

#: What gives a function calling forms that only Python has.
DECORATORS = {"roll": "@takes_numpy_keywords\n", "convert_color": "@writes_planes\n"}
#: `from wgpix import *` leaves these out, so that a program which does that keeps Python's own.
BUILT_IN = {"round"}

#: Pickles name functions and records by these modules, so neither may move.
MODULE_DOCS = {
    "_functions": """Element-wise and movement functions.

An operand is a wgpix or NumPy array, a number, or a list with one value per entry of the last
axis. A `mask` is uint8, int8 or bool over the result's leading axes: where it is zero, `out` keeps
its values and a new array holds 0.
""",
    "_reductions": "Reductions. Results stay on the device; with no `axis` they take every axis, channels included.",
}
#: Ruff removes those that a module does not use.
IMPORTS = """
from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from numpy.typing import ArrayLike, DTypeLike

from ._array import Array, ArrayIn, Operand, call, call_for_several, create, query
from ._array import as_axes_or_array, as_boxes, as_indices_or_array, as_shape
from ._engine import Engine
from ._planes import writes_planes
from ._roll import takes_numpy_keywords
from ._types import Axes, as_integers, as_kernels, as_matrices, as_pairs, as_rows, as_sizes, short_name
"""
PACKAGE_DOC = """Exact image and array kernels at memory speed on any GPU.

`asarray` puts a NumPy array on the GPU, the functions and operators work on it there, and
`.numpy()` brings it back. Arithmetic saturates and has OpenCV's bytes; `wgpix.cv` has OpenCV's
names too. Importing opens no device.
"""
PACKAGE_IMPORTS = "from . import _workers, cv  # noqa: F401\nfrom ._core import version as __version__\n"
HAND_WRITTEN = {
    "_array": ["Array", "asarray", "from_dlpack"],
    "_engine": ["Adapter", "Engine", "adapters", "get_engine", "set_engine", "stats", "synchronize"],
    "_cuda": ["CudaArray"],
    "_custom": ["WgslFunction"],
    "_fuse": ["fuse"],
    "_methods": ["where"],
}
REFERENCE_INTRODUCTION = """\
Python and the command have these functions with these parameters. Rust has them under the same names, with options as
methods of a builder, and with new arrays and views as methods of `Engine` and `Array`. The examples are in Python, and
show an array as its nested lists.

An operand is an array, a number, or a list with one value per entry of the last axis. A `mask` is u8 or i8 over the
result's leading axes: where it is zero, `out` keeps its values and a new array holds 0. A reduction's `mask` chooses
what it reads.
"""


def module_of(operation: Json) -> str:
    return "_reductions" if operation["role"] in ("reduction", "query", "number", "per image") else "_functions"


def can_be_none(parameter: Json) -> bool:
    return not parameter["required"] and parameter["default"] is None


def default_of(parameter: Json) -> str:
    default = parameter["default"]
    if parameter["kind"] == "Operand" and isinstance(default, float) and default.is_integer():
        return str(int(default))
    return json.dumps(default) if isinstance(default, str) else repr(default)


def parameter_list(operation: Json, annotated: bool) -> str:
    def word(name: str, annotation: str, default: str | None) -> str:
        return name + (f": {annotation}" if annotated else "") + (f"={default}" if default else "")

    def declared(parameter: Json) -> str:
        annotation = KINDS[parameter["kind"]][0] + (" | None" if can_be_none(parameter) else "")
        return word(parameter["name"], annotation, None if parameter["required"] else default_of(parameter))

    by_position = [declared(parameter) for parameter in operation["parameters"] if not parameter["keyword_only"]]
    by_keyword = [declared(parameter) for parameter in operation["parameters"] if parameter["keyword_only"]]
    by_keyword += [word(name, annotation, "None") for name, annotation in ADDED.get(operation["role"], {}).items()]
    return ", ".join([*by_position, "*", *by_keyword] if by_keyword else by_position)


def argument(parameter: Json) -> str:
    name: str = parameter["name"]
    converter = KINDS[parameter["kind"]][1]
    if converter is None:
        return name
    return f"None if {name} is None else {converter}({name})" if can_be_none(parameter) else f"{converter}({name})"


def description(operation: Json) -> list[str]:
    """Its paragraphs."""
    choices = [
        f"`{parameter['name']}` is one of {', '.join(parameter['names'])}."
        for parameter in operation["parameters"]
        if parameter["names"]
    ]
    return [operation["doc"], " ".join([*choices, f"Refuses {operation['refuses']}."])]


def example(operation: Json, as_doctest: bool) -> list[str]:
    """Its lines. A doctest has to turn arrays into lists."""
    own = operation["example"]
    arrays = [f'>>> {name} = wgpix.asarray({elements}, "{dtype}")' for name, elements, dtype in own["arrays"]]
    form = SHOWN.get(operation["role"], "{}.tolist()") if as_doctest else "{}"
    return [*arrays, ">>> " + form.format(f"wgpix.{operation['name']}({own['arguments']})"), own["result"]]


def record_class(record: Json) -> str:
    def line(field: Json) -> str:
        remark = "  # type: ignore[assignment]" if hasattr(tuple, field["name"]) else ""
        return f"    {field['name']}: {FIELD_TYPES[field['kind']]}{remark}\n"

    fields = "".join(map(line, record["fields"]))
    return f'class {record["name"]}(NamedTuple):\n    """{record["doc"]}"""\n\n{fields}\n'


def function(operation: Json) -> str:
    name, role, record = operation["name"], operation["role"], operation["record"]
    arguments = [argument(parameter) for parameter in operation["parameters"]]
    call = f'"{name}", ({", ".join(arguments)}{"," if len(arguments) == 1 else ""})'
    call += "".join(f", {keyword}" for keyword in ADDED.get(role, {}))
    if role == "arrays":
        returned, body = record["name"], f"return {record['name']}(*call_for_several({call}))"
    elif role == "per image":
        own = record["name"]
        returned = f"{own} | list[{own}]"
        body = f"found = query({call})\n"
        body += f"return [{own}(*one) for one in found] if isinstance(found, list) else {own}(*found)"
    elif record:
        returned = f"{record['name']} | None"
        body = f"fields = query({call})\nreturn None if fields is None else {record['name']}(*fields)"
    elif role == "number":
        returned, body = "float", f"return float(query({call}))"
    else:
        returned, body = "Array", f"return {'create' if role == 'creation' else 'call'}({call})"
    paragraphs = [textwrap.fill(paragraph, DOCSTRING_WIDTH) for paragraph in description(operation)]
    doctest = "\n".join([">>> import wgpix", *example(operation, as_doctest=True)])
    docstring = '"""' + "\n\n".join([*paragraphs, doctest]) + '\n"""'
    signature = f"def {name}({parameter_list(operation, annotated=True)}) -> {returned}:"
    definition = signature + "\n" + textwrap.indent(f"{docstring}\n{body}\n", "    ")
    return (record_class(record) if record else "") + DECORATORS.get(name, "") + definition


def package(operations: list[Json]) -> str:
    names = {module: list(own) for module, own in HAND_WRITTEN.items()}
    for operation in operations:
        records = [operation["record"]["name"]] if operation["record"] else []
        names.setdefault(module_of(operation), []).extend([operation["name"], *records])
    aliased = {
        module: [f"{name} as {name}" if name in BUILT_IN else name for name in own] for module, own in names.items()
    }
    imports = "".join(f"from .{module} import {', '.join(own)}\n" for module, own in aliased.items())
    exported = sorted({"__version__", "cv", *(name for own in names.values() for name in own)} - BUILT_IN)
    return f"{PACKAGE_IMPORTS}{imports}\n__all__ = {exported}\n"


def python_file(doc: str, code: str) -> str:
    """The file with its imports tidied, and formatted."""
    text = f'# {NOTICE}\n"""{doc}"""\n\n{code}'
    for action in (["check", "--fix-only", "--select", "I,F401"], ["format"]):
        command = ["ruff", *action, "--quiet", "--stdin-filename", "python/wgpix/generated.py"]
        text = subprocess.check_output(command, input=text, cwd=ROOT, encoding="utf-8")
    return text


def reference(groups: list[Json]) -> str:
    parts = [f"<!-- {NOTICE} -->\n# Functions\n", REFERENCE_INTRODUCTION]
    rows = [(group["name"].capitalize(), [own["name"] for own in group["operations"]]) for group in groups]
    links = "".join(f"| {title} | {', '.join(f'[{name}](#{name})' for name in names)} |\n" for title, names in rows)
    parts.append(f"| Group | Functions |\n|---|---|\n{links}")
    for group in groups:
        parts.append(f"## {group['name'].capitalize()}\n")
        for operation in group["operations"]:
            signature = f"{operation['name']}({parameter_list(operation, annotated=False)})"
            text = textwrap.fill(" ".join(description(operation)), PAGE_WIDTH)
            lines = "\n".join(example(operation, as_doctest=False))
            parts.append(f"### {operation['name']}\n\n`{signature}`\n\n{text}\n\n```pycon\n{lines}\n```\n")
    return "\n".join(parts)


def files(groups: list[Json]) -> dict[str, str]:
    operations = [operation for group in groups for operation in group["operations"]]
    written = {
        "docs/functions.md": reference(groups),
        "python/wgpix/__init__.py": python_file(PACKAGE_DOC, package(operations)),
    }
    for module, doc in MODULE_DOCS.items():
        functions = [function(operation) for operation in operations if module_of(operation) == module]
        written[f"python/wgpix/{module}.py"] = python_file(doc, "\n".join([IMPORTS, *functions]))
    return written


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    parser.add_argument("--command", type=Path, help="a wgpix command that is already built")
    options = parser.parse_args()
    command = [options.command.resolve()] if options.command else ["cargo", "run", "--quiet", "--all-features", "--"]
    catalogue = subprocess.check_output([*command, "catalogue"], cwd=ROOT)
    for name, text in files(json.loads(catalogue)).items():
        if not options.check:
            (ROOT / name).write_text(text, encoding="utf-8")
        elif (ROOT / name).read_text(encoding="utf-8") != text:
            sys.exit(f"{name} is out of date; run python/generate.py")


if __name__ == "__main__":
    main()
