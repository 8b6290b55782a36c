"""What can go wrong with a snippet."""

from inspector.errors import InspectorError


class SnippetError(InspectorError):
    """A snippet does not compile, was stopped, or failed on every sample."""

    def __init__(self, cause: str, line: int | None = None, sample: str | None = None) -> None:
        super().__init__(cause, line, sample)
        self.cause = cause
        self.line = line
        self.sample = sample

    def __str__(self) -> str:
        place = [f"line {self.line}" if self.line else None, self.sample]
        known = ", ".join(part for part in place if part)
        return f"{self.cause} ({known})" if known else self.cause
