"""From archives and folders to each student's attempt."""
