"""Tells a user's mistake, which gets one message, from a bug, which gets its traceback."""

import traceback

from actionschema.errors import ActionSchemaError


def as_message(error: Exception) -> str | None:
    from actionschema.tasks.user_files import MODULE_PREFIX

    if isinstance(error, SyntaxError):
        return f"{error.filename}, line {error.lineno}: {error.msg}"
    places = [
        f"{frame.f_code.co_filename}, line {line}: "
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").startswith(MODULE_PREFIX)
    ]
    if isinstance(error, ActionSchemaError):
        return "".join(places[-1:]) + str(error)
    return f"{places[-1]}{type(error).__name__}: {error}" if places else None
