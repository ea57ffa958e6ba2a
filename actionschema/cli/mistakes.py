"""Tells a user's mistake, which gets one message, from a bug, which gets its traceback."""

from actionschema.errors import ActionSchemaError


def as_message(error: Exception) -> str | None:
    from actionschema.tasks.user_files import place_of

    if isinstance(error, SyntaxError):
        return f"{error.filename}, line {error.lineno}: {error.msg}"
    place = place_of(error)
    if isinstance(error, ActionSchemaError):
        return f"{place}: {error}" if place else str(error)
    return place and f"{place}: {type(error).__name__}: {error}"
