# Fetches the tools that build the packages, and those that install them in tests/package. Source lib.sh first.
# shellcheck shell=bash disable=SC2154 # `cache` is set in lib.sh.

# Sets `python` to one that can make a virtual environment, which Debian's cannot by itself.
need_python() {
  for python in python3 python; do
    if "$python" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null; then return; fi
  done
  from_conda python3 'python=3.12'
  python=python3
}

# from_pypi FOLDER PACKAGE...: puts the packages' programs, and a Python that has them, on PATH.
from_pypi() {
  local folder=$cache/$1 programs=bin
  shift
  if [[ $OSTYPE == msys* || $OSTYPE == cygwin* ]]; then programs=Scripts; fi
  if [[ ! -e $folder/.complete ]]; then
    echo "fetching $*" >&2
    need_python
    "$python" -m venv --clear "$folder"
    "$folder/$programs/python" -m pip install --quiet --disable-pip-version-check "$@" >&2
    touch "$folder/.complete"
  fi
  PATH=$folder/$programs:$PATH
}

fetch_maturin() {
  from_pypi maturin-1.16.0 maturin==1.16.0
}

# Zig's linker can aim at an older C library than the machine's.
fetch_zig() {
  from_pypi zig-0.15.2 ziglang==0.15.2
}

# Puts all that tests/package needs on PATH.
fetch_package_tools() {
  need_node
  fetch_maturin
  from_pypi uv-0.13.15-pipx-1.21.8 uv==0.13.15 pipx==1.21.8
  from_npm pnpm-12.30.1-bun-1.5.0 pnpm@12.30.1 bun@1.5.0
  PATH=$cache/pnpm-12.30.1-bun-1.5.0/node_modules/.bin:$PATH
}
