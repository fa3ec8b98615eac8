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
    export DEBIAN_FRONTEND=noninteractive
    apt-get update
    # Ubuntu after 22.04 lacks only the venv module.
    if ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
      python=python3.11
      # The 3.11 of Ubuntu 22.04 is a release candidate. This archive has a finished one.
      { apt-get install -y software-properties-common && add-apt-repository -y ppa:deadsnakes/ppa; } ||
        echo "The deadsnakes archive could not be added, so Ubuntu's own Python 3.11 is used."
    fi
    apt-get install -y "$python" "$python-venv"
  fi
  "$python" -m venv "$env"
fi
"$env/bin/pip" install --no-cache-dir -r "$source/requirements.txt" -c "$source/constraints.txt"

# Students' code runs as `nobody`. It needs course_lib; the keys and the master are in autograder.
chmod -R a+rX,go-w "$source"
chmod 700 "$source/autograder"
