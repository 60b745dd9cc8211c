"""Checks a config against configs/config.schema.json. Prints each fault, and exits with 1 if there is one."""

import json
import sys
from pathlib import Path

from jsonschema import Draft202012Validator


def forbid_unlisted_members(schema: object) -> None:
    """The schema leaves room for later versions, but what this one writes must all be described."""
    if isinstance(schema, dict):
        if "required" in schema:
            schema.setdefault("additionalProperties", False)
        for part in schema.values():
            forbid_unlisted_members(part)


def main() -> int:
    schema = json.loads((Path(__file__).resolve().parents[2] / "configs/config.schema.json").read_bytes())
    Draft202012Validator.check_schema(schema)
    forbid_unlisted_members(schema)
    faults = list(Draft202012Validator(schema).iter_errors(json.loads(Path(sys.argv[1]).read_bytes())))
    for fault in faults:
        print(f"{sys.argv[1]}: {fault.json_path}: {fault.message[:200]}")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
