"""`leafmark models`."""

from typing import TYPE_CHECKING

import click

from desktop_app.cli import common, terminal
from desktop_app.cli.progress import ProgressReporter

if TYPE_CHECKING:
    from desktop_app.library import Library

ROLE_CHOICE = click.Choice(["chat", "embedder", "reranker"])


@click.group(cls=common.ListingGroup)
def models() -> None:
    """List, fetch, choose and carry models."""


@models.command("list")
@common.json_option
@common.pass_library
def list_models(library: Library, as_json: bool) -> None:
    """List the catalogue, and any other installed model."""
    model_entries = library.models.list()
    if as_json:
        terminal.print_json({"models": [model._asdict() for model in model_entries]})
        return
    terminal.print_table(
        (
            (
                model.role,
                model.name,
                ", ".join(["in use"] * model.in_use + ["installed"] * model.installed) or "-",
                terminal.format_size(model.size) if model.size else "-",
                " ".join(model.languages) or "-",
                model.licence or "-",
                "yes" if model.tested else "no",
            )
            for model in model_entries
        ),
        ["Role", "Name", "State", "Size", "Languages", "Licence", "Tested"],
    )


@models.command()
@click.argument("role", type=ROLE_CHOICE, required=False)
@click.argument("name", required=False, metavar="[NAME_OR_PATH]")
@common.pass_library
def fetch(library: Library, role: str | None, name: str | None) -> None:
    """Download a model without using it.

    Without a name, the role's default. Without a role, the two that search uses.
    """
    in_use = library.models.get_active_models()
    for model_role, requested_name in (
        [(role, name)]
        if role
        else [(model_role, in_use[model_role]) for model_role in ("embedder", "reranker")]
    ):
        with ProgressReporter() as progress:
            installed_name = library.models.fetch(model_role, requested_name, progress)
        terminal.print_text(f"{installed_name} is installed.")


@models.command()
@click.argument("role", type=ROLE_CHOICE)
@click.argument("name", metavar="NAME_OR_PATH", type=click.Path(readable=False))
@common.yes_option
@common.pass_library
def use(library: Library, role: str, name: str, yes: bool) -> None:
    """Fetch a model and use it in this library.

    NAME_OR_PATH is a name from `leafmark models list` or the Hugging Face hub, a
    sentence-transformers folder, a GGUF file, or "default". `models use chat none` goes back to quotes.
    """
    model_name = None if name == "default" or (role, name) == ("chat", "none") else name
    if role == "embedder":
        cost = library.models.switch_cost(model_name)
        if cost.passages:
            download_text = (
                f" after a download of {terminal.format_size(cost.download_bytes)}"
                if cost.download_bytes
                else ""
            )
            terminal.print_notices(
                f"Embedding {terminal.format_count(cost.passages, 'passage')} will take about "
                f"{terminal.format_duration(cost.seconds)}{download_text}. Search keeps working meanwhile."
            )
            if not yes and terminal.is_interactive():
                click.confirm("Switch?", default=True, abort=True, err=True)
    with ProgressReporter() as progress:
        if (role, name) == ("chat", "default"):
            model_name = library.models.fetch(role, None, progress)
        library.models.use(role, model_name, progress)
    _print_active_model(library, role)


@models.command()
@common.pass_library
def undo(library: Library) -> None:
    """Call off a switch of embedder, or go back to the one before."""
    library.models.undo_switch()
    _print_active_model(library, "embedder")


def _print_active_model(library: Library, role: str) -> None:
    status = library.status()
    if role == "embedder" and (pending := status.models["pending_embedder"]):
        next_step = "That is under way." if status.running else "Run `leafmark index`, or open the window."
        terminal.print_text(f"{pending} takes over once it has embedded the library. {next_step}")
    else:
        terminal.print_text(
            f"Using {status.models[role]}." if status.models[role] else "Answers are quotes now."
        )


@models.command()
@click.argument("role", type=ROLE_CHOICE)
@click.argument("name")
@common.pass_library
def remove(library: Library, role: str, name: str) -> None:
    """Delete an installed model. A file of your own is only forgotten."""
    library.models.remove(role, name)
    terminal.print_text(f"Removed {name}.")


@models.command()
@click.argument("file", type=click.Path(dir_okay=False))
@common.overwrite_option
@common.pass_library
def export(library: Library, file: str, overwrite: bool) -> None:
    """Save the installed models as one file, for an offline machine."""
    names = library.models.export(file, overwrite=overwrite)
    terminal.print_text(f"Saved {', '.join(names)} in {file}.")


@models.command("import")
@click.argument("file", type=click.Path(dir_okay=False))
@common.pass_library
def import_models(library: Library, file: str) -> None:
    """Install the models of an exported file."""
    terminal.print_text(f"Installed {', '.join(library.models.import_(file))}.")
