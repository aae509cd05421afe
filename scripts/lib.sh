# What the scripts share: the cache, and ways to fill it. Nothing is installed anywhere else.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${INFORCE_DEV_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/inforce-dev}
# shellcheck disable=SC2034
target=${CARGO_TARGET_DIR:-$root/target}

fail() {
  echo "error: $*" >&2
  exit 2
}

# from_npm FOLDER PACKAGE...
from_npm() {
  local folder=$cache/$1
  shift
  [[ -e $folder/.complete ]] && return
  echo "fetching $*" >&2
  # Install scripts of some hosts write to the home folder, so they get one of their own.
  mkdir -p "$folder/home"
  npm_config_userconfig=$(npm config get userconfig) npm_config_cache=$(npm config get cache) HOME=$folder/home \
    npm install --prefix "$folder" --no-audit --no-fund --loglevel error "$@" >&2
  touch "$folder/.complete"
}

# from_conda PROGRAM PACKAGE: puts conda-forge's build of a program on PATH.
from_conda() {
  local folder=$cache/conda-$1
  if [[ ! -x $folder/bin/$1 ]]; then
    command -v micromamba >/dev/null || fail "install $2, or micromamba so that this script can fetch it"
    echo "fetching $2" >&2
    micromamba create --yes --quiet --prefix "$folder" --channel conda-forge "$2" >&2
  fi
  PATH=$folder/bin:$PATH
}

# need PROGRAM: the machine's own, or else conda-forge's.
need() {
  command -v "$1" >/dev/null || from_conda "$1" "$1"
}

# Qwen Code and Kimi Code need Node.js 22.
need_node() {
  local major
  major=$(node -p 'parseInt(process.versions.node)' 2>/dev/null) || major=0
  ((major >= 22)) || from_conda node 'nodejs=22'
}
