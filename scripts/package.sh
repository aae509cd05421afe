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

# These small packages hold real source in each language of `syntax` but Rust. They are unpacked, and never run.
fetch_sources() {
  export INFORCE_TEST_SOURCES=$cache/sources-1
  [[ -e $INFORCE_TEST_SOURCES/.complete ]] && return
  local archive
  mkdir -p "$INFORCE_TEST_SOURCES"
  npm pack --loglevel error --pack-destination "$INFORCE_TEST_SOURCES" node-gyp@11.2.0 react-native-fs@2.20.0 \
    react-native-webview@13.13.5 expo-modules-autolinking@2.1.10 flatted@3.4.2 @vercel/go@3.2.1 \
    @wordpress/block-serialization-default-parser@5.20.0 >/dev/null
  for archive in "$INFORCE_TEST_SOURCES"/*.tgz; do
    mkdir -p "${archive%.tgz}"
    tar -xzf "$archive" -C "${archive%.tgz}"
  done
  touch "$INFORCE_TEST_SOURCES/.complete"
}

# Puts all that tests/package needs on PATH.
fetch_package_tools() {
  need_node
  fetch_ast_grep
  fetch_sources
  fetch_maturin
  from_pypi uv-0.13.15-pipx-1.21.8 uv==0.13.15 pipx==1.21.8
  from_npm pnpm-12.30.1-bun-1.5.0 pnpm@12.30.1 bun@1.5.0
  PATH=$cache/pnpm-12.30.1-bun-1.5.0/node_modules/.bin:$PATH
}
