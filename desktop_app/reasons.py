"""Why a file is not wholly indexed: a `Message`, which the `files.reason` column holds as JSON."""

import json

from desktop_app.messages import Message, decode_message, encode_message


def encode_reason(reason: str | None) -> str | None:
    return None if reason is None else json.dumps(encode_message(reason))


def decode_reason(stored: str | None) -> Message | None:
    return None if stored is None else decode_message(json.loads(stored))


def has_message_code(value: object, code: str) -> bool:
    """Return whether `value` is a message with `code`, or has one among its nested parameters."""
    return isinstance(value, Message) and (
        value.code == code or any(has_message_code(nested, code) for nested in value.parameters.values())
    )


def is_secret_reason(reason: str | None) -> bool:
    """Return whether `reason` says that secrets were left out, which `included_files` can undo."""
    return has_message_code(reason, "indexing.secret_file") or has_message_code(
        reason, "indexing.secret_masked"
    )
