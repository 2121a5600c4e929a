"""Read a YAML file that a person typed into a validated model."""

import difflib
from collections.abc import Hashable
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails

from multibirth.refusal import Refusal

MAX_BYTES = 1_000_000
MAX_VALUES = 200_000


class Keys(BaseModel):
    """A block of keys in which an unknown key is an error and a key left blank takes its default."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _drop_blank_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return {} if given == "" else given
        return {key: value for key, value in given.items() if value != "" or key not in cls.model_fields}


Schema = TypeVar("Schema", bound=Keys)


class _TextLoader(yaml.BaseLoader):
    """Keeps every scalar as typed: YAML's own rules turn `no` into False, `010` into 8 and `0.70` into 0.7."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f'"{key.value}" is given twice', problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def read_yaml(path: Path) -> dict[str, Any]:
    """The file's keys and values, with every scalar as text."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise Refusal(f"{path.name} is over {MAX_BYTES:,} bytes, too large for a study or claims file.")
        content = yaml.load(path.read_bytes(), _TextLoader)
    except OSError as error:
        raise Refusal(f"{path}: {error.strerror}. Check the path.") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise Refusal(
            f"{path.name}{line}: {error.problem}.\nIndent with spaces, give each key once, "
            "and put quotes around text that holds a colon, a # or a leading symbol."
        ) from None
    except (yaml.YAMLError, RecursionError):
        raise Refusal(f"{path.name} is not YAML text. Save it as plain UTF-8.") from None
    if not isinstance(content, dict):
        raise Refusal(f"{path.name} holds no keys. It should be lines of `key: value`, starting with `format: 1`.")
    _refuse_runaway_aliases(content, path)
    return content


def validate(model: type[Schema], content: dict[str, Any], source: str) -> Schema:
    """The model, or one refusal that lists every faulty key."""
    try:
        return model.model_validate(content)
    except ValidationError as invalid:
        schema = model.model_json_schema()
        known = {key for part in (schema, *schema.get("$defs", {}).values()) for key in part.get("properties", {})}
        raise Refusal("\n".join(_explain(error, source, known) for error in invalid.errors())) from None


def _refuse_runaway_aliases(content: Any, path: Path) -> None:
    # A few nested aliases can stand for billions of values.
    pending = [content]
    for _ in range(MAX_VALUES):
        if not pending:
            return
        value = pending.pop()
        if not isinstance(value, str):
            pending.extend(value.values() if isinstance(value, dict) else value)
    raise Refusal(f"{path.name} expands to over {MAX_VALUES:,} values. Remove its nested aliases.")


def _explain(error: ErrorDetails, source: str, known: set[str]) -> str:
    key = ".".join(str(part) for part in error["loc"])
    place = f"{source}, key {key}" if key else source
    if error["type"] == "extra_forbidden":
        typed = str(error["loc"][-1])
        if typed in known:
            return f"{place}: this key belongs under another heading. Check its indentation."
        close = difflib.get_close_matches(typed.lower(), sorted(known), n=1)
        return f"{place}: unknown key. " + (f'Did you mean "{close[0]}"?' if close else "Remove it.")
    if error["type"] == "missing":
        return f"{place}: this key is required. Add it."
    if error["type"] == "value_error":
        return f"{place}: {error['ctx']['error']}"
    found = f', but it is "{error["input"]}"' if isinstance(error["input"], str) else ""
    return f"{place}: {error['msg'].replace('Input should', 'the value should')}{found}."
