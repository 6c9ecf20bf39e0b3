"""Exception classes for failures that are reported to the user."""

from desktop_app.messages import Message


class LeafmarkError(Exception):
    """An expected failure. Its text is one line that names the cause and what to do."""

    @property
    def message(self) -> str:
        """The text as it was raised: a `Message` keeps its code and parameters, which `str(error)` drops."""
        return self.args[0]


class UserDataError(LeafmarkError):
    """The user database is damaged, empty or missing. Restoring a backup repairs it."""


class IndexCorruptionError(LeafmarkError):
    """The SQLite, Whoosh or LanceDB data of an index is corrupt. Only `store/` raises it."""

    def __init__(self, *_: object) -> None:  # unpickling passes `args` back
        super().__init__(Message("store.index_corrupt"))
