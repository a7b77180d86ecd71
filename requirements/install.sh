#!/bin/sh
# Installs hash-pinned lists into a virtual environment: install.sh BIN_FOLDER LIST...
set -eu
python=$1/python
uv=$1/uv
shift
lists=$(printf -- '-r %s ' "$@")
pinned="--quiet --no-deps --require-hashes"

# uv is several times quicker than pip, but knows little of how pip is set up; so pip follows it.
# shellcheck disable=SC2086
"$python" -m pip install $pinned -r "$(dirname "$0")/uv.txt"
index=${PIP_INDEX_URL:-$("$python" -m pip config get global.index-url 2>/dev/null || true)}
# shellcheck disable=SC2086
"$uv" pip install $pinned --python "$python" --system-certs ${index:+--default-index "$index"} $lists ||
    "$python" -m pip install $pinned $lists
