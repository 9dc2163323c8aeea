"""The commands that serve others: `serve` and `mcp`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tieout.cli.model_options import MODELS, Options, model_settings, taking
from tieout.cli.options import Json

if TYPE_CHECKING:
    from tieout.policy.people import Token

_LOOPBACK = ("127.0.0.1", "::1", "localhost")


def stay_up() -> None:
    """For a process that, unlike a command, outlives what it allocates, and keeps a log."""
    import gc
    import logging

    gc.freeze()
    gc.set_threshold(10_000)
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("tieout").setLevel(logging.INFO)


@taking(MODELS)
def serve(
    port: Annotated[int, typer.Option(min=0, max=65_535, help="With 0, any that is free.")] = 8000,
    host: Annotated[str, typer.Option(help="Any other than loopback needs a proxy for TLS in front.")] = "127.0.0.1",
    slots: Annotated[int, typer.Option(min=1, max=100, help="The most runs at once, where there are no workers.")] = 4,
    json: Json = False,
    *,
    settings: Options,
) -> None:
    """Serve the workbench and the HTTP API. The first time, it prints a token to sign in with."""
    from tieout.cli.present import warn
    from tieout.server import app
    from tieout.service.operating import first_sign_in, ready_to_serve
    from tieout.service.workspace import open_workspace
    from tieout.store.database import LOCAL_OWNER

    models = model_settings(settings).choice()
    with open_workspace(LOCAL_OWNER) as workspace, app.listening(host, port) as listener:
        ready_to_serve(workspace, models)
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        if host not in _LOOPBACK:
            warn([("Tokens and documents will cross the network in the clear, unless a proxy adds TLS.", "yellow")])
        stay_up()
        app.serve(workspace, models, listener, slots, lambda: _announce(url, first_sign_in(workspace), json=json))


def _announce(url: str, first: "Token | None", *, json: bool) -> None:
    from json import dumps

    if json:
        lines = [dumps({"url": url} | ({"user": first.user, "token": first.secret} if first else {}))]
    elif first:
        lines = [
            f"Tieout's workbench is at {url}, and its API is described at {url}/openapi.json.",
            f"Sign in as {first.user}, an admin, with this token. It is shown only now, and lasts 30 days:",
            f"  {first.secret}",
            "Add others with: tieout admin user add NAME --role analyst",
        ]
    else:
        lines = [f"Tieout is at {url}. For a token: tieout admin token issue USER"]
    print("\n".join(lines), flush=True)


@taking(MODELS)
def mcp(
    folders: Annotated[list[Path] | None, typer.Argument(help="All that it may read. [default: this folder]")] = None,
    web: Annotated[bool, typer.Option("--web", help="Let the assistant ask for research on the web.")] = False,
    dots: Annotated[bool, typer.Option(help="With --no-dots, research_execute_or_preview is named so.")] = True,
    json: Annotated[bool, typer.Option("--json", hidden=True)] = False,
    *,
    settings: Options,
) -> None:
    """Offer read, search, check, research and underwrite to an assistant, by MCP on standard input and output."""
    from tieout.mcp.folders import Folders
    from tieout.mcp.server import Tools, server_for
    from tieout.service.workspace import open_workspace

    with open_workspace() as workspace:
        tools = Tools(workspace, Folders.of(folders or [Path.cwd()], workspace.home), model_settings(settings), web)
        stay_up()
        server_for(tools, dots=dots).run()
