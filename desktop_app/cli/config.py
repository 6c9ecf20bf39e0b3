"""`leafmark config`."""

from collections.abc import Sequence
from dataclasses import asdict, fields
from typing import TYPE_CHECKING, Any, Literal, get_args, get_origin

import click

from desktop_app.cli import common, terminal
from desktop_app.errors import LeafmarkError
from desktop_app.settings import Settings, normalize_list_entry

if TYPE_CHECKING:
    from desktop_app.library import Library

SETTING_TYPES: dict[str, Any] = {field.name: field.type for field in fields(Settings)}
# `leafmark models` fetches and checks these; `start_at_login` needs the window to register it.
_READ_ONLY_SETTINGS = {
    "embedder",
    "pending_embedder",
    "previous_embedder",
    "reranker",
    "chat",
    "start_at_login",
}
_LIST_SETTINGS = [name for name, setting_type in SETTING_TYPES.items() if get_origin(setting_type) is tuple]


class SettingName(click.Choice):
    def normalize_choice(self, choice: Any, ctx: click.Context | None) -> str:
        return str(choice).lower().replace("-", "_")


def _create_name_argument(names: Sequence[str]) -> Any:
    return click.argument("name", type=SettingName(names), metavar="NAME")


WRITABLE_SETTINGS = [name for name in SETTING_TYPES if name not in _READ_ONLY_SETTINGS]

SETTINGS_HELP = """\b
Lists:
  words            your own words and names, kept whole in queries
  synonyms         one group each, as "苹果手机 = iPhone"
  sensitive_terms  a file that holds one is never shown, quoted or served
  exclusions       paths such as ./diary, or patterns such as "*.log" and
                   clients/acme, which match at any depth
  included_files   files to index although they hold passwords or keys
  removed_folders  subfolders that `folders remove` took out of the library
Others:
  quotes_only, feedback, ocr, paused   on or off
  cpu              low, normal or full
  mirror           the address of a Hugging Face mirror
  language, theme, shortcut            of the window"""


def parse_setting(name: str, arguments: Sequence[str]) -> object:
    """Convert the command-line `arguments` to a value of the setting `name`."""
    setting_type = SETTING_TYPES[name]
    if name in _LIST_SETTINGS:
        return tuple(normalize_list_entry(name, text) for text in arguments)
    if len(arguments) != 1:
        raise click.UsageError(f"{name} takes one value.")
    if get_origin(setting_type) is Literal:
        return click.Choice(get_args(setting_type), case_sensitive=False).convert(arguments[0], None, None)
    return click.BOOL.convert(arguments[0], None, None) if setting_type is bool else arguments[0]


def _format_setting(value: object) -> list[str]:
    if isinstance(value, bool):
        return ["on" if value else "off"]
    return list(value) if isinstance(value, tuple) else [str(value or "")]


@click.group(cls=common.ListingGroup, epilog=SETTINGS_HELP)
def config() -> None:
    """Show or change settings, vocabulary and exclusions."""


@config.command()
@click.argument("name", type=SettingName(list(SETTING_TYPES)), metavar="[NAME]", required=False)
@common.json_option
@common.pass_library
def get(library: Library, name: str | None, as_json: bool) -> None:
    """Show one setting, or all."""
    settings = asdict(library.settings)
    if as_json:
        terminal.print_json(settings[name] if name else settings)
    elif name:
        for line in _format_setting(settings[name]):
            terminal.print_text(line)
    else:
        terminal.print_table((name, "; ".join(_format_setting(settings[name]))) for name in WRITABLE_SETTINGS)


@config.command("set", epilog=SETTINGS_HELP)
@_create_name_argument(WRITABLE_SETTINGS)
@click.argument("values", nargs=-1, required=True, metavar="VALUE...")
@common.pass_library
def set_value(library: Library, name: str, values: tuple[str, ...]) -> None:
    """Change a setting, or replace a whole list."""
    library.configure(**{name: parse_setting(name, values)})


@config.command(epilog=SETTINGS_HELP)
@_create_name_argument(_LIST_SETTINGS)
@click.argument("values", nargs=-1, required=True, metavar="VALUE...")
@common.pass_library
def add(library: Library, name: str, values: tuple[str, ...]) -> None:
    """Add to a list."""
    library.configure(**{name: getattr(library.settings, name) + parse_setting(name, values)})


@config.command()
@_create_name_argument(_LIST_SETTINGS)
@click.argument("values", nargs=-1, required=True, metavar="VALUE...")
@common.pass_library
def remove(library: Library, name: str, values: tuple[str, ...]) -> None:
    """Remove from a list."""
    current_values = getattr(library.settings, name)
    removed_values: Any = parse_setting(name, values)
    for value in removed_values:
        if value not in current_values:
            raise LeafmarkError(f"{value} is not in {name}.")
    library.configure(**{name: [value for value in current_values if value not in removed_values]})


@config.command()
@_create_name_argument(WRITABLE_SETTINGS)
@common.pass_library
def reset(library: Library, name: str) -> None:
    """Put a setting back to its default."""
    library.configure(**{name: getattr(Settings(), name)})
