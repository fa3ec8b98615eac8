"""The Linux system calls that Python does not wrap."""

import ctypes
import os
from typing import Any

SET_PARENT_DEATH_SIGNAL = 1
SET_DUMPABLE = 4
SET_SECCOMP = 22
SET_CHILD_SUBREAPER = 36
SET_NO_NEW_PRIVILEGES = 38


def call(function: str, *arguments: Any) -> int:
    """Call a function of the C library. Numbers are passed as longs, and bytes as pointers."""
    passed = [ctypes.c_long(item) if isinstance(item, int) else item for item in arguments]
    result = getattr(ctypes.CDLL(None, use_errno=True), function)(*passed)
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")
    return result


def prctl(option: int, value: int, extra: Any = 0) -> None:
    call("prctl", option, value, extra, 0, 0)


def drop_privileges() -> None:
    """For good, and even for root."""
    prctl(SET_NO_NEW_PRIVILEGES, 1)
    version_3_for_this_process = (ctypes.c_uint32 * 2)(0x20080522, 0)
    call("capset", version_3_for_this_process, bytes(24))
