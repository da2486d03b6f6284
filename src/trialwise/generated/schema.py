"""Generates the config's JSON schema and its reference page."""

import json
from typing import Any

from trialwise.config import Config
from trialwise.core.registry import Registry

INTRODUCTION = """\
# The config

Generated from the schema by `make docs`. An unknown key is an error. `config/` has worked examples.
"""


def kind(field: dict[str, Any]) -> str:
    if "$ref" in field:
        name = field["$ref"].rpartition("/")[2]
        return f"[{name}](#{name.lower()})"
    if options := field.get("anyOf") or field.get("oneOf"):
        return " or ".join(kind(option) for option in options if option.get("type") != "null")
    if values := field.get("enum") or ([field["const"]] if "const" in field else []):
        return ", ".join(f"`{value}`" for value in values)
    if field["type"] == "array":
        return (
            f"list of {kind(field['items'])}"
            if "items" in field
            else f"pair of {kind(field['prefixItems'][0])}"
        )
    if field["type"] == "object":
        values = field.get("additionalProperties") or next(iter(field["patternProperties"].values()))
        return "keys" if values is True else f"names to {kind(values)}"
    return field["type"]


def section(name: str, schema: dict[str, Any]) -> str:
    lines = [
        f"\n## {name}\n",
        schema.get("description", ""),
        "",
        "| key | type | default | meaning |",
        "| --- | --- | --- | --- |",
    ]
    for key, field in schema["properties"].items():
        default = field.get("default")
        shown = (
            "required"
            if key in schema.get("required", [])
            else ""
            if default is None or isinstance(default, dict)
            else f"`{json.dumps(default)}`"
        )
        lines.append(f"| `{key}` | {kind(field)} | {shown} | {field.get('description', '')} |")
    return "\n".join(lines) + "\n"


def generated() -> dict[str, str]:
    schema = Config.model_json_schema()
    designs = [task.design_section.model_json_schema() for task in Registry().tasks.values()]
    sections = {"Config": schema, "Study": schema["$defs"]["Study"]} | schema["$defs"]
    sections |= {design["title"]: design for design in designs if design["properties"]}
    return {
        "workflow/schemas/config.schema.json": json.dumps(schema, indent=1) + "\n",
        "docs/config.md": INTRODUCTION + "".join(section(*item) for item in sections.items()),
    }
