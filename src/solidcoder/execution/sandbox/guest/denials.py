"""Tell an error that the sandbox caused from one that the program would meet anywhere."""

import errno
import opcode
import os

_REFUSALS = (errno.EPERM, errno.EACCES, errno.EROFS, errno.EMFILE)
_SQLITE = ("SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_PERM")
_RAISE = opcode.opmap["RAISE_VARARGS"]
_LONGEST_CHAIN = 20


def evidence(error: BaseException | None) -> dict[str, str]:
    """What was "denied", or a path that was "missing", which may be there outside."""
    found = {}
    for _ in range(_LONGEST_CHAIN):
        if error is None:
            break
        if _is_refusal(error):
            return {"denied": f"{type(error).__name__}: {error}"[:300]}
        if isinstance(error, FileNotFoundError) and isinstance(error.filename, str):
            path = os.path.normpath(error.filename)
            found = {} if path.startswith(os.getcwd()) else {"missing": path}
        error = error.__cause__ or error.__context__
    return found


def _is_refusal(error: BaseException) -> bool:
    is_likely = (
        (isinstance(error, OSError) and error.errno in _REFUSALS)
        or type(error).__name__ in ("gaierror", "herror")  # no name can be looked up
        or (type(error) is KeyError and str(error.args[:1]).startswith(("('getpw", "('getgr")))
        or (type(error).__module__ == "sqlite3" and vars(error).get("sqlite_errorname") in _SQLITE)
    )
    return is_likely and not _is_made_up(error)


def _is_made_up(error: BaseException) -> bool:
    """Did it come from a `raise` statement, and not from the system?"""
    place = error.__traceback__
    while place and place.tb_next:
        place = place.tb_next
    return not place or place.tb_frame.f_code.co_code[place.tb_lasti] == _RAISE
