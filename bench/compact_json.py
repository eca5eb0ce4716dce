"""JSON as UTF-8, from pydantic's writer, which is several times faster than the standard library's."""

import json
from typing import Any

from pydantic import BaseModel
from pydantic_core import PydanticSerializationError, to_json


def dump(value: object) -> bytes:
    try:
        return to_json(value)
    except PydanticSerializationError:
        # It refuses half a character, as in a commit message that was cut short. That must not cost a run.
        return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


def dump_model(model: BaseModel, **options: Any) -> bytes:
    try:
        return model.model_dump_json(**options).encode()
    except PydanticSerializationError:
        return dump(model.model_dump(mode="json", **options))
