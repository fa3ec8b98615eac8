"""The error that commands show as a message, without a traceback."""


class WorkbookError(Exception):
    """Something that the user can put right. The message names the cause and the remedy."""
