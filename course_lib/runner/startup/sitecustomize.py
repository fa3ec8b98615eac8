"""Run by each Python that confined code starts. pip fails on an import path that it cannot list."""

import os
import sys

for _folder in filter(os.path.isdir, sys.path.copy()):
    try:
        os.listdir(_folder)
    except PermissionError:
        sys.path.remove(_folder)
