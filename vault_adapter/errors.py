"""The one error that reaches the user."""


class CitewatchError(Exception):
    """Something could not be done. It names the cause and what to do about it."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause} {self.remedy}"


class UnreadableError(CitewatchError):
    """A file cannot be read as what it should be. `temporary` means that a later try may work."""

    def __init__(self, cause: str, remedy: str, temporary: bool = False) -> None:
        super().__init__(cause, remedy)
        self.temporary = temporary
