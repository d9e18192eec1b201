"""`cutterhead serve`: the web server, the workers and the sweeper, or some of them."""

import argparse
import socket
import threading
import webbrowser
from pathlib import Path

from analytics.errors import InputError
from portal.cli.portal_setup import add_data_dir, naming_outages, set_up_django
from portal.cli.workers import add_workers

PARTS = ("web", "workers", "sweeper")
WEB_THREADS = 8
# Logs arrive in chunks; the largest body is a model file.
MAX_BODY_BYTES = 300 * 2**20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--port", type=int, default=8000, help="default: 8000; 0 takes any free port")
    add_data_dir(parser)
    add("--no-browser", action="store_true", help="do not open the portal in a browser")
    add("--host", default="127.0.0.1", help="the address to listen on; default: loopback only")
    add_workers(parser)
    add("--only", choices=PARTS, action="append", help="run just this part; repeatable")
    add("--pulse", metavar="FILE", type=Path, help="touch this file for as long as all is well")


def run(args: argparse.Namespace) -> None:
    parts = args.only or PARTS
    listener = _listen(args.host, args.port) if "web" in parts else None
    set_up_django(args)
    from portal.jobs.service import run_until_stopped

    _prepare_stores(migrate=bool(listener))
    if listener:
        _serve_pages(listener)
        _announce(listener.getsockname()[1], open_browser=not args.no_browser)
    fit_workers = args.workers if "workers" in parts else 0
    run_until_stopped(fit_workers=fit_workers, sweeper="sweeper" in parts, pulse=args.pulse)


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on port {port}: {error}. Try another --port.") from None


def _prepare_stores(*, migrate: bool) -> None:
    from django.core.management import call_command

    from portal.files import check_store
    from portal.operations.tables import applied_migrations, refuse_newer

    with naming_outages():
        check_store()
        refuse_newer(applied_migrations())
        if migrate:
            call_command("migrate", verbosity=0, interactive=False)
        elif not applied_migrations():
            raise InputError(
                "This database holds no portal. Start the web part first, "
                "and give this part the same CUTTERHEAD_DATABASE_URL."
            )


def _serve_pages(listener: socket.socket) -> None:
    import waitress
    from django.conf import settings
    from django.core.wsgi import get_wsgi_application

    # An https address means that a proxy stands in front, and says who is calling.
    proxy = {"trusted_proxy": "*", "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"}
    server = waitress.create_server(
        get_wsgi_application(),
        sockets=[listener],
        threads=WEB_THREADS,
        connection_limit=500,
        max_request_body_size=MAX_BODY_BYTES,
        ident="",
        **(proxy if settings.PUBLIC_URL.startswith("https:") else {}),
    )
    threading.Thread(target=server.run, daemon=True).start()


def _announce(port: int, *, open_browser: bool) -> None:
    from django.conf import settings

    from portal.accounts.links import setup_path

    address = settings.PUBLIC_URL or f"http://127.0.0.1:{port}"
    print(f"Cutterhead is at {address}/ and keeps its data in {settings.DATA_DIR}")
    if first_visit := setup_path():
        print(f"Make the first account with this one-time link: {address}{first_visit}")
    print("Ctrl-C stops it.", flush=True)
    if open_browser:
        # Some browsers return only when they are closed.
        link = address + (first_visit or "/")
        threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
