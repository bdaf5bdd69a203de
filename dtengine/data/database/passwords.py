"""Passwords are held here alone: in memory until the program ends, and in the system's keyring on request."""

import json
import os
from contextlib import suppress
from urllib.parse import quote, quote_plus

from dtengine.data.database.address import Address, Secrets, parse_url
from dtengine.errors import DataError
from dtengine.files import PathLike

PASSWORD_VARIABLE = "BRANCHWORK_DATABASE_PASSWORD"

_SERVICE = "Branchwork"
_held: dict[Address, Secrets] = {}


class PasswordError(DataError):
    """The server wants a password, or another one."""

    def __init__(self, message: str, address: Address) -> None:
        super().__init__(message)
        self.address = address

    def __str__(self) -> str:
        return f"{self.args[0]} Give it in the URL, or in the variable {PASSWORD_VARIABLE}."


def hold(address: Address, secrets: Secrets) -> None:
    if secrets:
        _held[address] = {**_held.get(address, {}), **secrets}


def without_secrets(url: PathLike) -> str:
    """A URL that can be shown and saved, and that goes on working until the program ends."""
    address, secrets = parse_url(url)
    hold(address, secrets)
    return str(address)


def secrets_of(address: Address) -> Secrets:
    """Those given while the program has run, else the variable's, else the keyring's."""
    if address.is_file:
        return {}
    if address not in _held:
        password = os.environ.get(PASSWORD_VARIABLE)
        _held[address] = {"password": password} if password else remembered(address)
    return _held[address]


def has_keyring() -> bool:
    import keyring
    from keyring.backends import fail, null

    return not isinstance(keyring.get_keyring(), fail.Keyring | null.Keyring)


def remember(address: Address) -> None:
    """Put the secrets that are held for it in the keyring."""
    import keyring

    try:
        keyring.set_password(_SERVICE, str(address), json.dumps(secrets_of(address)))
    except Exception:  # Each system's keyring has errors of its own.
        raise DataError("The system's keyring did not take the password. Unlock it, or do without.") from None


def forget(address: Address) -> None:
    """Take its secrets out of the keyring."""
    import keyring

    with suppress(Exception):
        keyring.delete_password(_SERVICE, str(address))


def scrubbed(text: str, secrets: Secrets) -> str:
    """A driver's message without any secret that it repeats."""
    for secret in sorted(filter(None, secrets.values()), key=len, reverse=True):
        for spelled in (secret, quote(secret, safe=""), quote_plus(secret), repr(secret)[1:-1]):
            text = text.replace(spelled, "***")
    return text


def remembered(address: Address) -> Secrets:
    """Those in the keyring."""
    import keyring

    with suppress(Exception):  # There is none, or it is locked: the password is then asked for.
        return dict(json.loads(keyring.get_password(_SERVICE, str(address)) or "{}"))
    return {}
