"""What a variable holds, as data to store and compare, and the words for a difference."""

from course_lib.checks.snapshots.snapshot import Rules, Snapshot
from course_lib.checks.snapshots.taking import snapshot_of

__all__ = ["Rules", "Snapshot", "snapshot_of"]
