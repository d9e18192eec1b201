"""`cutterhead password`: the way back in for an administrator who has forgotten theirs."""

import argparse

from analytics.errors import InputError
from portal.cli.portal_setup import add_data_dir, naming_outages, set_up_django


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("user", metavar="USER", help="the account's user name")
    parser.add_argument("--port", type=int, default=8000, help="the portal's; default: 8000")
    add_data_dir(parser)


def run(args: argparse.Namespace) -> None:
    set_up_django(args)
    from django.conf import settings
    from django.db import connection

    from portal.accounts.links import password_path
    from portal.accounts.models import User

    with naming_outages():
        is_portal = User._meta.db_table in connection.introspection.table_names()
        user = User.objects.filter(username=args.user).first() if is_portal else None
    if user is None:
        raise InputError(f'The portal in {settings.DATA_DIR} has no user "{args.user}".')
    address = settings.PUBLIC_URL or f"http://127.0.0.1:{args.port}"
    print(f"Choose a password with this one-time link: {address}{password_path(user)}")
