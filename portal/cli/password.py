"""`cutterhead password`: the way back in for an administrator who has forgotten theirs."""

import argparse

from analytics.errors import InputError
from portal.cli.portal_setup import add_data_dir, set_up_django


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("user", metavar="USER", help="the account's user name")
    add_data_dir(parser)


def run(args: argparse.Namespace) -> None:
    set_up_django(args)
    from django.conf import settings
    from django.db import Error as DatabaseError

    from portal.accounts.links import password_path
    from portal.accounts.models import User

    try:
        user = User.objects.get(username=args.user)
    except (User.DoesNotExist, DatabaseError):
        raise InputError(f'The portal in {settings.DATA_DIR} has no user "{args.user}".') from None
    address = settings.PUBLIC_URL or "http://127.0.0.1:8000"
    print(f"Choose a password with this one-time link: {address}{password_path(user)}")
