"""The root command group, and the conversion of exceptions to an error line and an exit status."""

import os
import re
import signal
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from desktop_app import __version__
from desktop_app.cli import (
    ask,
    chats,
    config,
    folders,
    learning,
    maintenance,
    models,
    search,
    status,
    terminal,
)
from desktop_app.cli.common import EXIT_ERROR, collection_option, pass_library, validate_collection
from desktop_app.errors import LeafmarkError

if TYPE_CHECKING:
    from desktop_app.library import Library

EXIT_INTERRUPTED = 130
EXIT_BROKEN_PIPE = 141

EXAMPLES = """\b
Examples:
  leafmark index ~/Documents
  leafmark search "deposit type:pdf"
  leafmark ask "押金什么时候退？"

Exit status: 0 done, 1 nothing found, 2 an error. LEAFMARK_HOME is the library's folder,
and LEAFMARK_MODELS the model store."""


class RootGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # registration order, with the most used commands first

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # click would exit with 1, which here means "nothing found"
            ctx.exit(EXIT_BROKEN_PIPE)


@click.group(
    cls=RootGroup,
    invoke_without_command=True,
    epilog=EXAMPLES,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option("--hidden", is_flag=True, help="Start in the tray, without showing the window.")
@click.version_option(__version__, message="%(prog)s %(version)s")
@click.pass_context
def leafmark(ctx: click.Context, hidden: bool) -> None:
    """Search your folders by keyword and by meaning, and get answers with checked citations.

    Without a command, opens the window.
    """
    if ctx.invoked_subcommand is None:
        _open_window(hidden=hidden)


@click.command()
def show() -> None:
    """Show the quick search box. Bind this to a key."""
    _open_window(show_popup=True)


def _open_window(**window_options: bool) -> None:
    from desktop_app import ui

    # A Python handler would not run while Qt waits for events.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    sys.exit(ui.run(**window_options))


@click.command()
@collection_option
@pass_library
def mcp(library: Library, collection: str | None) -> None:
    """Serve search, ask and read to other assistants.

    Speaks the Model Context Protocol on standard input and output. It is read-only, and returns
    only indexed text.
    """
    from desktop_app.mcp import serve_stdio

    validate_collection(library, collection)
    serve_stdio(library, collection)


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print a shell's completion script.

    \b
    For example, in ~/.bashrc:
      eval "$(leafmark completion bash)"
    """
    from click.shell_completion import shell_complete

    shell_complete(leafmark, {}, "leafmark", "_LEAFMARK_COMPLETE", f"{shell}_source")


for _command in (
    *(folders.index, folders.watch, search.search, ask.ask, status.status, folders.folders, folders.retry),
    *(models.models, config.config, chats.chats, learning.stats, learning.feedback, learning.evaluate),
    *(
        learning.tune,
        maintenance.compact,
        maintenance.doctor,
        maintenance.backup,
        maintenance.restore,
        mcp,
        show,
        completion,
    ),
):
    leafmark.add_command(_command)


def run_command(arguments: Sequence[str]) -> int:
    try:
        # Expanding patterns, as click does on Windows, would turn a query into file names.
        return leafmark.main(arguments, "leafmark", standalone_mode=False, windows_expand_args=False) or 0
    except click.Abort, KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except click.UsageError as error:
        problem = re.sub(r"(?<=\w)$", ".", error.format_message())
        command = error.ctx.command_path if error.ctx else "leafmark"
        terminal.print_error(f"{problem} See `{command} --help`.")
    except click.ClickException as error:
        terminal.print_error(error.format_message())
    except Exception as error:
        if os.environ.get("LEAFMARK_DEBUG") and not isinstance(error, LeafmarkError):
            raise
        terminal.print_error(terminal.describe_error(error))
    return EXIT_ERROR
