from pathlib import Path

import click

from ingroup.cli import options
from ingroup.cli.terminal import say
from ingroup.cli.threads import use_one_thread
from ingroup.serve.limits import RequestLimits

COUNT = click.IntRange(1)


@click.command()
@options.model
@click.option("--host", metavar="HOST", default="127.0.0.1", help="Where to listen. Any but loopback needs --token.")
@click.option("--port", metavar="N", default=8000, type=click.IntRange(0, 65535), help="The port; 0 takes a free one.")
@click.option("--token", metavar="TOKEN", envvar="INGROUP_TOKEN", show_envvar=True, help="A secret to ask of clients.")
@options.fast
@options.scan_budget
@click.option("--max-bytes", metavar="N", default=RequestLimits.max_bytes, type=COUNT, help="The largest request body.")
@click.option(
    "--max-documents", metavar="N", default=RequestLimits.max_documents, type=COUNT, help="The most in one request."
)
@click.option(
    "--max-waiting", metavar="N", default=RequestLimits.max_waiting, type=COUNT, help="The longest queue of requests."
)
def serve(
    model: Path | None,
    host: str,
    port: int,
    token: str | None,
    fast: bool,
    max_false_positives: float | None,
    **limits: int,
) -> None:
    """Score documents over HTTP, with POST /scan or the Perspective API."""
    use_one_thread()

    from ingroup.model.card import headline
    from ingroup.model.model import load
    from ingroup.serve.server import Address, run

    address = Address(host, port, (token or "").strip() or None)
    address.check()
    loaded = load(model).with_options(fast, max_false_positives)
    say(headline(loaded.card))
    run(loaded, address, RequestLimits(**limits), announce)
    say("Stopped.")


def announce(url: str) -> None:
    say("Ready. Its API is described at /docs. Ctrl-C stops it.")
    print(url, flush=True)
