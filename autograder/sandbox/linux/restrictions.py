"""What a forked process gives up before it runs any of a student's code."""

import os
import pwd
import resource
import signal
from contextlib import suppress
from pathlib import Path
from typing import Any

from autograder.sandbox.linux import kernel, landlock, seccomp


def restrict(policy: dict[str, Any], scratch: Path) -> None:
    os.setpgid(0, 0)
    kernel.prctl(kernel.SET_DUMPABLE, 1)
    with suppress(OSError):  # should the computer run out of memory, this goes before the grader
        Path("/proc/self/oom_score_adj").write_text("1000", encoding="utf-8")
    for name, most in policy["resources"].items():
        which = getattr(resource, name)
        ceiling = resource.getrlimit(which)[1]
        most = most if ceiling == resource.RLIM_INFINITY else min(most, ceiling)
        resource.setrlimit(which, (most, most))
    if policy["user"]:
        _become(policy["user"], scratch)
    kernel.prctl(kernel.SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
    if not (policy["landlock"] or policy["bubblewrap"] or policy["user"]):
        return
    kernel.drop_privileges()
    if policy["landlock"]:
        landlock.restrict(policy["landlock"], policy["readable"], policy["listable"], str(scratch))
    any_signal = policy["bubblewrap"] or policy["landlock"] >= landlock.SCOPES_SIGNALS
    if not any_signal:  # the filter lets a classmate's code send SIGTERM here
        signal.signal(signal.SIGTERM, lambda *_: None)
        os.register_at_fork(after_in_child=lambda: signal.signal(signal.SIGTERM, signal.SIG_DFL))
    seccomp.install(unix_sockets=policy["bubblewrap"], any_signal=any_signal)


def _become(name: str, scratch: Path) -> None:
    user = pwd.getpwnam(name)
    os.chown(scratch, user.pw_uid, user.pw_gid)
    os.setgroups([])
    os.setgid(user.pw_gid)
    os.setuid(user.pw_uid)
    kernel.prctl(kernel.SET_DUMPABLE, 1)
