"""Errors, notices and answer remarks, as a code with parameters.

The code `readers.file_too_large` names the table `file_too_large` in `resources/messages/readers.toml`,
which has an `en` and a `zh` template. Logic compares codes, never text.
"""

import tomllib
from collections.abc import Mapping
from functools import cache
from typing import Any, Literal, Self

from desktop_app.paths import get_resource_path

type Language = Literal["en", "zh"]

_LIST_SEPARATORS = {"en": ", ", "zh": "、"}


class Message(str):
    """A message whose string value is its English text, so callers can print or serialize it.

    A parameter that is a `Message` is localized with it, a tuple is joined as a list, and any other
    value is inserted unchanged.
    """

    code: str
    parameters: Mapping[str, Any]

    def __new__(cls, code: str, /, **parameters: object) -> Self:
        self = super().__new__(cls, _render_template(code, parameters, "en"))
        self.code, self.parameters = code, parameters
        return self

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, Any]]:
        return (self.code,), dict(self.parameters)

    def localize(self, language: Language) -> str:
        return _render_template(self.code, self.parameters, language)


def localize_text(text: str, language: Language) -> str:
    """Return `text` in `language` if it is a `Message`, and otherwise unchanged."""
    return text.localize(language) if isinstance(text, Message) else text


def encode_message(value: object) -> Any:
    """Return a JSON-compatible form of a `Message`, or of one of its parameters."""
    match value:
        case Message():
            return {
                "code": value.code,
                "parameters": {k: encode_message(v) for k, v in value.parameters.items()},
            }
        case tuple():
            return [encode_message(item) for item in value]
        case int() | float() | None:
            return value
    return str(value)


def decode_message(data: Any) -> Any:
    """Return the value that `encode_message` turned into `data`."""
    match data:
        case {"code": code, "parameters": parameters}:
            return Message(code, **{name: decode_message(value) for name, value in parameters.items()})
        case list():
            return tuple(map(decode_message, data))
    return data


@cache
def load_catalog(domain: str) -> dict[str, dict[Language, str]]:
    return tomllib.loads(get_resource_path(f"messages/{domain}.toml").read_text("utf-8"))


def _render_template(code: str, parameters: Mapping[str, object], language: Language) -> str:
    domain, name = code.split(".")
    values = {key: _render_parameter(value, language) for key, value in parameters.items()}
    return load_catalog(domain)[name][language].format_map(values)


def _render_parameter(value: object, language: Language) -> object:
    if isinstance(value, tuple):
        return _LIST_SEPARATORS[language].join(str(_render_parameter(item, language)) for item in value)
    return value.localize(language) if isinstance(value, Message) else value
