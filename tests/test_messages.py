import ast
import json
import pickle
import string
from pathlib import Path

import desktop_app
from desktop_app.messages import Message, decode_message, encode_message, load_catalog
from desktop_app.paths import get_resource_path

CATALOG = {
    f"{path.stem}.{name}": templates
    for path in get_resource_path("messages").glob("*.toml")
    for name, templates in load_catalog(path.stem).items()
}
SOURCE_NODES = [
    node
    for path in Path(desktop_app.__file__).parent.rglob("*.py")
    for node in ast.walk(ast.parse(path.read_text("utf-8")))
]


def get_field_names(template):
    return {name for _, name, _, _ in string.Formatter().parse(template) if name}


def test_every_message_has_both_languages_with_the_same_fields():
    for code, templates in CATALOG.items():
        assert templates.keys() == {"en", "zh"}, code
        assert get_field_names(templates["en"]) == get_field_names(templates["zh"]), code


def test_every_call_passes_the_fields_of_its_template():
    calls = [n for n in SOURCE_NODES if isinstance(n, ast.Call) and getattr(n.func, "id", "") == "Message"]
    assert calls
    for call in calls:
        names = {keyword.arg for keyword in call.keywords}
        if isinstance(call.args[0], ast.Constant) and None not in names:
            code = call.args[0].value
            assert names == get_field_names(CATALOG[code]["en"]), code


def test_every_catalog_entry_is_used():
    literals = {node.value for node in SOURCE_NODES if isinstance(node, ast.Constant)}
    assert CATALOG.keys() - literals == set()


def test_message_survives_pickle_and_json():
    for code, templates in CATALOG.items():
        if ":" not in templates["en"]:  # a format specification needs a number
            message = Message(code, **dict.fromkeys(get_field_names(templates["en"]), ("Models", "{x}")))
            for copy in (
                pickle.loads(pickle.dumps(message)),
                decode_message(json.loads(json.dumps(encode_message(message)))),
            ):
                assert (copy, copy.code, copy.localize("zh")) == (message, code, message.localize("zh"))
