"""A filter on system calls, for what rules about files cannot stop. See `man 2 seccomp`."""

import ctypes
import errno
import os
import platform
import signal
import socket
import struct

from autograder.sandbox.linux.kernel import SET_SECCOMP, prctl

_ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
Numbers = tuple[int, int | None]  # of one call, on each of those

# Ways to reach other processes, the kernel's key rings, or storage that outlives a submission.
_REFUSED: dict[str, Numbers] = {
    "add_key": (248, 217),
    "bpf": (321, 280),
    "fanotify_init": (300, 262),
    "inotify_add_watch": (254, 27),
    "io_uring_setup": (425, 425),
    "ioprio_set": (251, 30),
    "keyctl": (250, 219),
    "mq_open": (240, 180),
    "mq_unlink": (241, 181),
    "msgctl": (71, 187),
    "msgget": (68, 186),
    "msgrcv": (70, 188),
    "msgsnd": (69, 189),
    "perf_event_open": (298, 241),
    "pidfd_getfd": (438, 438),
    "pidfd_send_signal": (424, 424),
    "process_vm_readv": (310, 270),
    "process_vm_writev": (311, 271),
    "ptrace": (101, 117),
    "request_key": (249, 218),
    "rt_sigqueueinfo": (129, 138),
    "rt_tgsigqueueinfo": (297, 240),
    "semctl": (66, 191),
    "semget": (64, 190),
    "semop": (65, 193),
    "semtimedop": (220, 192),
    "shmat": (30, 196),
    "shmctl": (31, 195),
    "shmget": (29, 194),
    "syslog": (103, 116),
    "tkill": (200, 130),
    "unshare": (272, 97),
}
# These report success and do nothing. A filter cannot see paths, and honest code such as
# shutil.copy makes these calls in the scratch folder. With no setsid, one signal ends every child.
_IGNORED: dict[str, Numbers] = {
    "chmod": (90, None),
    "chown": (92, None),
    "fchmod": (91, 52),
    "fchmodat": (268, 53),
    "fchown": (93, 55),
    "fchownat": (260, 54),
    "fremovexattr": (199, 16),
    "fsetxattr": (190, 7),
    "futimesat": (261, None),
    "lchown": (94, None),
    "lremovexattr": (198, 15),
    "lsetxattr": (189, 6),
    "removexattr": (197, 14),
    "sched_setaffinity": (203, 122),
    "sched_setattr": (314, 274),
    "sched_setparam": (142, 118),
    "sched_setscheduler": (144, 119),
    "setpgid": (109, 154),
    "setpriority": (141, 140),
    "setsid": (112, 157),
    "setxattr": (188, 5),
    "utime": (132, None),
    "utimes": (235, None),
}
_SOCKET, _SOCKETPAIR, _PRLIMIT = (41, 198), (53, 199), (302, 261)
_KILL, _TGKILL, _FCNTL, _IOCTL = (62, 129), (234, 131), (72, 25), (16, 29)
_UTIMENSAT = (280, 88)
_FIRST_UNKNOWN = 452  # newer calls are reported as absent, and libraries fall back on older ones

_SIGNAL_ON_INPUT = (8, 15)  # fcntl's F_SETOWN and F_SETOWN_EX
# TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIONCLEX and FIOCLEX
_HARMLESS_IOCTLS = (0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451)

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
Program = list[tuple[int, int, int, int]]


def _fail(code: int) -> Program:
    return [(_RETURN, 0, 0, 0x50000 | code)]


_ALLOW: Program = [(_RETURN, 0, 0, 0x7FFF0000)]
_REFUSE = _fail(errno.EPERM)


def _when(test: int, value: int, then: Program) -> Program:
    return [(test, 0, len(then), value), *then]


def _argument(position: int) -> Program:
    return [(_LOAD, 0, 0, 16 + 8 * position)]


def _among(values: tuple[int, ...], then: Program, otherwise: Program) -> Program:
    return [step for value in values for step in _when(_IF_EQUAL, value, then)] + otherwise


def install(*, unix_sockets: bool, any_signal: bool) -> None:
    """Each option lifts a rule, for where another layer does its work."""
    machine = platform.machine()
    if machine not in _ARCHITECTURES or ctypes.sizeof(ctypes.c_void_p) != 8:
        raise OSError(f"confinement needs a 64-bit Intel, AMD or ARM processor, not {machine}")
    families = (socket.AF_UNIX,) if unix_sockets else ()
    # One of a pair of datagram sockets could still send to any socket that has a name.
    kind = [*_argument(1), (_AND, 0, 0, 0xF)]
    # Path.touch passes a path and no time, and makes the file only if that call fails.
    touch = _argument(2) + _among((0,), _REFUSE, _fail(0))
    rules: list[tuple[Numbers, Program]] = [
        *((numbers, _REFUSE) for numbers in _REFUSED.values()),
        *((numbers, _fail(0)) for numbers in _IGNORED.values()),
        (_UTIMENSAT, _argument(1) + _among((0,), _fail(0), touch)),
        (_SOCKET, _argument(0) + _among(families, _ALLOW, _REFUSE)),
        (_SOCKETPAIR, kind + _among((socket.SOCK_STREAM,), _ALLOW, _REFUSE)),
        (_PRLIMIT, _argument(0) + _among((0,), _ALLOW, _REFUSE)),
        (_FCNTL, _argument(1) + _among(_SIGNAL_ON_INPUT, _REFUSE, _ALLOW)),
        (_IOCTL, _argument(1) + _among(_HARMLESS_IOCTLS, _ALLOW, _fail(errno.ENOTTY))),
    ]
    if not any_signal:
        rules += _signal_rules()
    program = [(_LOAD, 0, 0, 4), (_IF_EQUAL, 1, 0, _ARCHITECTURES[machine]), *_REFUSE]
    program += [(_LOAD, 0, 0, 0), *_when(_IF_AT_LEAST, _FIRST_UNKNOWN, _fail(errno.ENOSYS))]
    for numbers, rule in rules:
        if (number := numbers[list(_ARCHITECTURES).index(machine)]) is not None:
            program += _when(_IF_EQUAL, number, rule)
    program += _ALLOW
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in program))
    prctl(SET_SECCOMP, 2, struct.pack("HP", len(program), ctypes.addressof(code)))


def _signal_rules() -> list[tuple[Numbers, Program]]:
    """A pool ends its workers with SIGTERM, so that may go to processes with a higher id."""
    own, negative = os.getpid(), 2**31
    terminate = _argument(1) + _among((0, signal.SIGTERM), _ALLOW, _REFUSE)
    others = _when(_IF_AT_LEAST, negative, _REFUSE) + _when(_IF_AT_LEAST, own, terminate) + _REFUSE
    return [
        (_KILL, _argument(0) + _among((0, own), _ALLOW, others)),
        (_TGKILL, _argument(0) + _among((own,), _ALLOW, _REFUSE)),
    ]
