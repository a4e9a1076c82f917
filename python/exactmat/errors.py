"""The exceptions that stand for the library's statuses."""

import os


class UndefinedError(ValueError, ArithmeticError):
    """The result does not exist, as for a system without a solution."""


class SingularError(UndefinedError, ZeroDivisionError):
    """A matrix or a number has no inverse, or a system has no solution."""


class RangeError(OverflowError, ValueError):
    """An entry does not fit the type of an array."""


class ParseError(ValueError):
    """A file, a number or the spec of a ring is malformed."""


class UnsupportedError(NotImplementedError, ValueError):
    """The result exists, but exactmat cannot compute it over this ring."""


class DeviceError(RuntimeError):
    """A GPU cannot be opened, or has faulted."""


# The values of exm_status, which no release changes.
_BAD_ARGUMENT, _UNDEFINED, _IO_ERROR = 1, 2, 7
_BY_STATUS: dict[int, type[Exception]] = {
    _BAD_ARGUMENT: ValueError,
    _UNDEFINED: UndefinedError,
    3: UnsupportedError,
    4: MemoryError,
    5: DeviceError,
    6: ParseError,
}
_DIVIDING = {"mat_inv", "mat_inv_fraction", "mat_inv_series", "mat_pow"}
_DIVIDING |= {"mat_solve", "mat_solve_fraction", "factors_solve"}

# Some messages advise an option of the command, or a function of the library.
_ARGUMENTS = {
    " --elements digits": " elements='digits'",
    " --elements integers": " elements='integers'",
    " --from ": " format=",
    " --ring": " ring=",
    "; exm_mat_": "; the method ",
    "; the verb inv and exm_mat_inv_fraction give": "; the method inv_fraction gives",
    "; the verb solve and exm_mat_solve_fraction give": "; the method solve_fraction gives",
}


def exception_for(status: int, message: str, function: str, errno: int) -> Exception:
    """What the extension module raises when `function` has failed."""
    for option, argument in _ARGUMENTS.items():
        message = message.replace(option, argument)
    if status == _IO_ERROR:
        # errno may be left from an earlier step, so the message must bear it out.
        is_cause = errno and os.strerror(errno) in message
        return OSError(errno, message) if is_cause else OSError(message)
    if status == _UNDEFINED and function in _DIVIDING:
        return SingularError(message)
    return _BY_STATUS.get(status, RuntimeError)(message)
