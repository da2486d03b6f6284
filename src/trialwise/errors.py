"""The error that a user can fix."""


class InputError(ValueError):
    """Something is wrong with the data or the config. The message says what, where, and the remedy."""

    def __init__(self, message: str, row: int | None = None) -> None:
        super().__init__(message)
        self.row = row
