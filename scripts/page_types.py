"""Write the types of the app's answers for its page, from `app/answers.py`. A test checks that they are current."""

import json
import textwrap
from pathlib import Path

from msgspec import inspect

from textshoal.app.answers import ANSWERS

TARGET = Path(__file__).parents[1] / "src" / "textshoal" / "app" / "static" / "types.d.ts"
PLAIN = {
    inspect.NoneType: "null",
    inspect.BoolType: "boolean",
    inspect.IntType: "number",
    inspect.FloatType: "number",
    inspect.StrType: "string",
    inspect.DateType: "string",
}


def declarations() -> str:
    found: dict[str, str] = {}
    for answer in ANSWERS:
        _written(inspect.type_info(answer), found)
    note = "What the server answers. scripts/page_types.py writes this file from app/answers.py."
    return "\n".join([f"// {note}\n", *(found[name] for name in sorted(found))])


def _written(kind: inspect.Type, found: dict[str, str]) -> str:
    """Write a type, and add the interfaces that it needs to those `found`."""
    if isinstance(kind, inspect.DataclassType):
        fields = "".join(f"{field.name}: {_written(field.type, found)};\n" for field in kind.fields)
        found[kind.cls.__name__] = f"export interface {kind.cls.__name__} {{\n{textwrap.indent(fields, '  ')}}}\n"
        return kind.cls.__name__
    if isinstance(kind, inspect.UnionType):
        return " | ".join(dict.fromkeys(_written(one, found) for one in kind.types))
    if isinstance(kind, inspect.LiteralType):
        return " | ".join(map(json.dumps, kind.values))
    if isinstance(kind, inspect.ListType):
        item = _written(kind.item_type, found)
        return f"({item})[]" if " | " in item else f"{item}[]"
    if isinstance(kind, inspect.TupleType):
        return f"[{', '.join(_written(one, found) for one in kind.item_types)}]"
    if isinstance(kind, inspect.DictType):
        return f"Record<{_written(kind.key_type, found)}, {_written(kind.value_type, found)}>"
    return PLAIN[type(kind)]


if __name__ == "__main__":
    TARGET.write_text(declarations(), encoding="utf-8")
