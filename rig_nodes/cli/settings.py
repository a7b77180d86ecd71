"""`rig settings`."""

from typing import Annotated

import typer


def settings(
    markdown: Annotated[bool, typer.Option("--markdown", help="Print the reference page.")] = False,
) -> None:
    """List every setting, with its default and meaning."""
    from rig_nodes.cli.settings_page import as_markdown, as_text

    print(as_markdown() if markdown else as_text(), end="")
