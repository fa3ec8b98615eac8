"""Landlock: a process gives up all files but those listed. See `man 7 landlock`."""

import os
import stat
import struct
from collections.abc import Iterable
from contextlib import suppress

from autograder.sandbox.linux.kernel import call

OLDEST = 3  # Linux 6.2. Earlier versions let a process empty any file that it can read.
SCOPES_SIGNALS = 6  # Linux 6.12

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_FOLDER, _TRUNCATE = 1, 2, 4, 8, 1 << 14
_EVERYTHING = (1 << 15) - 1
_FOR_FILES = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE
_DEVICES = ("/dev/null", "/dev/zero", "/dev/urandom", "/dev/random")
_ABOUT_ITSELF = ("/proc/self", "/proc/cpuinfo", "/proc/meminfo", "/proc/stat")


def version() -> int:
    with suppress(OSError):
        return call("syscall", _CREATE_RULESET, 0, 0, 1)
    return 0


def restrict(abi: int, readable: Iterable[str], listable: Iterable[str], scratch: str) -> None:
    tcp = 3 if abi >= 4 else 0
    signals_and_abstract_sockets = 3 if abi >= SCOPES_SIGNALS else 0
    handled = struct.pack("QQQ", _EVERYTHING, tcp, signals_and_abstract_sockets)
    ruleset = call("syscall", _CREATE_RULESET, handled, len(handled), 0)
    for paths, rights in (
        ([*readable, *_ABOUT_ITSELF], _EXECUTE | _READ_FILE | _READ_FOLDER),
        (listable, _READ_FOLDER),
        (_DEVICES, _READ_FILE | _WRITE_FILE | _TRUNCATE),
        ([scratch], _EVERYTHING),
    ):
        for path in paths:
            _allow(ruleset, path, rights)
    call("syscall", _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _allow(ruleset: int, path: str, rights: int) -> None:
    try:
        file = os.open(path, os.O_PATH)
    except OSError:
        return  # what cannot be reached needs no rule
    if not stat.S_ISDIR(os.fstat(file).st_mode):
        rights &= _FOR_FILES
    call("syscall", _ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, file), 0)
    os.close(file)
