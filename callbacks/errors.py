"""What the page says when something fails."""

import logging

from inspector.errors import InspectorError, describe_os_error


def message_for(error: Exception) -> str:
    """Return one line for the user. A fault of ours is also logged, with its traceback."""
    if isinstance(error, InspectorError):
        return str(error)
    if isinstance(error, OSError):
        return describe_os_error(error)
    logging.getLogger(__name__).error("Unexpected error", exc_info=error)
    return f"Unexpected {type(error).__name__}. The server's terminal has the details."
