#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the autograder's image.
set -euo pipefail
source=$(cd "$(dirname "$0")" && pwd)
[ -d "$source/source" ] && source=$source/source
env=$(dirname "$source")/env
umask 022

if [ ! -x "$env/bin/pip" ]; then
  python=python3
  if ! python3 -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
    # Ubuntu 22.04 has 3.11 beside its own 3.10. Later releases lack only the venv module.
    python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' || python=python3.11
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y "$python" "$python-venv"
  fi
  "$python" -m venv "$env"
fi
"$env/bin/pip" install --no-cache-dir -r "$source/requirements.txt" -c "$source/constraints.txt"

# Students' code runs as `nobody`. It needs course_lib; the keys and the master are in autograder.
chmod -R a+rX,go-w "$source"
chmod 700 "$source/autograder"
