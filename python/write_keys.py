"""Writes the package's keys.py from what the simulations declare.

Usage: write_keys.py PACKAGE_FOLDER
"""

import importlib
import sys
import textwrap
from pathlib import Path
from typing import Any

HEAD = '''"""Each simulation's and each role's keys, for help() and for type checkers.

This file is generated from the declarations. A reaction also has the coefficients that its equations declare.
"""

from collections.abc import Sequence
from os import PathLike
from typing import Literal, TypedDict

from dynascope._inputs import ArrayInput
'''

# Any number may be a text with its unit.
TYPES = {
    "flag": "bool",
    "integer": "int",
    "number": "float | str",
    "vector": "Sequence[float | str] | str",
    "file": "str | PathLike[str] | ArrayInput",
}


def type_of(parameter: dict[str, Any]) -> str:
    if parameter["choices"]:
        return f"Literal[{', '.join(map(repr, parameter['choices']))}]"
    table = " | Sequence[Sequence[float]]" if parameter["varies_in_time"] else ""
    return TYPES.get(parameter["type"], "str") + table


def help_of(parameter: dict[str, Any]) -> str:
    default = "" if "\n" in str(parameter["default"]) else f" = {parameter['default']!r}"
    when = "" if parameter["live"] else " Set it before the run starts."
    text = f"{parameter['label']}: {parameter['allowed']}. {parameter['help']}{when}"
    return f"{parameter['key']}{default}\n" + textwrap.fill(text, 100, initial_indent="    ", subsequent_indent="    ")


def typed_keys(words: str, summary: str, parameters: list[dict[str, Any]]) -> str:
    name = words.title().replace("-", "").replace(" ", "")
    fields = "".join(f"    {each['key']!r}: {type_of(each)},\n" for each in parameters)
    docstring = "\n".join([summary, "", *map(help_of, parameters)])
    return f"\n{name} = TypedDict({name!r}, {{\n{fields}}}, total=False)\n{name}.__doc__ = {docstring!r}\n"


def main() -> None:
    package = Path(sys.argv[1])
    # The module alone, since a wheel is built with no NumPy.
    sys.path.insert(0, str(package))
    core = importlib.import_module("_core")
    text = HEAD + f"\nPreset = Literal[{', '.join(map(repr, core.presets() + core.simulations()))}]\n"
    for simulation in core.simulations():
        scene = core.load_scene(simulation)
        text += typed_keys(simulation, f"The keys of a {simulation} scene.", scene.parameters())
        for role, summary, parameters in scene.roles():
            text += typed_keys(f"{simulation} {role}", summary, parameters)
    (package / "keys.py").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
