# What the with-* scripts of the larger engines share. Source it.
#
# Engines are installed into .engines, or into the folder that VULCANC_ENGINES names.

scripts=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
engines=${VULCANC_ENGINES:-$(dirname "$scripts")/.engines}

# So many tests at a time each have a catalog of Trino's or Spark's. A test mostly waits for one thread of the server.
export VULCANC_TEST_CATALOGS=${VULCANC_TEST_CATALOGS:-6}

# conda_install FOLDER PROGRAM PACKAGE...: installs from conda-forge, unless PROGRAM is there.
conda_install() {
  [ ! -e "$engines/$1/$2" ] || return 0
  if ! command -v micromamba >/dev/null; then
    echo "This needs micromamba on PATH, to install ${*:3}: see https://mamba.readthedocs.io" >&2
    exit 1
  fi
  micromamba create --yes --quiet --prefix "$engines/$1" --override-channels -c conda-forge "${@:3}" >&2
}

# Installs Spark and the SQL parsers, and exports their interpreter as VULCANC_TEST_PYTHON.
python_install() {
  export VULCANC_TEST_PYTHON=$engines/py/bin/python
  [ -x "$VULCANC_TEST_PYTHON" ] || python3 -m venv "$engines/py"
  "$VULCANC_TEST_PYTHON" -m pip install --quiet --disable-pip-version-check \
    --requirement "$scripts/engines.txt" >&2
}

free_port() {
  python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'
}

# Makes $folder. At exit it goes, after the server whose process id is in $server.
throwaway() {
  folder=$(mktemp -d "/tmp/vulcanc-$1.XXXXXX")
  server=""
  trap '[ -z "$server" ] || { kill -9 "$server"; wait "$server"; } 2>/dev/null || true; rm -rf "$folder"' EXIT
}

# Waits until the server's log has a phrase, and shows the log if the server ends first.
await_log() {
  until grep -qs "$1" "$folder/log"; do
    kill -0 "$server" 2>/dev/null || { cat "$folder/log" >&2; exit 1; }
    sleep 0.2
  done
}
