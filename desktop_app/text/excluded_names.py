"""File and directory names that are excluded from indexing by default."""

import fnmatch
import re

_EXCLUDED_NAME = re.compile(
    "|".join(
        fnmatch.translate(pattern)
        for pattern in (
            # Hidden files, and temporary files of editors, browsers and operating systems.
            ".* ~$* *~ #*# *.tmp *.swp *.crdownload *.part thumbs.db desktop.ini $recycle.bin __macosx "
            "system?volume?information lost+found "
            # Keys and password stores that no reader opens. See also `secret_detection/`.
            "id_rsa* id_dsa* id_ecdsa* id_ed25519* *.pem *.p12 *.pfx *.ppk *.jks *.keystore *.gpg "
            "*.env *.kdbx *.kdb *.keychain *.keychain-db *.opvault *.1pux *.1pif *.psafe3 wallet.dat "
            "key[34].db login?data "
            # Output of build tools and package managers.
            "node_modules __pycache__ site-packages bower_components venv *.egg-info cmakefiles"
        ).split()
    ),
    re.IGNORECASE,
)


def is_excluded_by_default(name: str) -> bool:
    """Return whether a file or directory called `name` is excluded by default."""
    return bool(_EXCLUDED_NAME.match(name))
