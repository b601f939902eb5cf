"""The kinds of argument that several calls take."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

Path: TypeAlias = str | os.PathLike[str]
#: "auto", "cpu", "wgpu", or a card such as "wgpu:1".
Device: TypeAlias = str


def settings_json(settings: Mapping[str, Any]) -> str:
    """Settings as Rust reads them. A search over settings tends to give NumPy's numbers."""
    return json.dumps(
        {name: value for name, value in settings.items() if value is not None},
        default=lambda value: value.tolist() if hasattr(value, "tolist") else os.fspath(value),
    )


def as_list(some: Path | Iterable[Path]) -> list[Path]:
    return [some] if isinstance(some, str | os.PathLike) else list(some)
