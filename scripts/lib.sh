# The scripts share this cache, and these ways to fill it. Nothing is installed anywhere else.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${INFORCE_DEV_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/inforce-dev}
# Cargo's settings and variables can move this folder, so cargo is asked.
target=$(cd "$root" && cargo metadata --no-deps --format-version 1 | sed 's/.*"target_directory":"\([^"]*\)".*/\1/')

fail() {
  echo "error: $*" >&2
  exit 2
}

# build [PROFILE]: builds the program, and sets `inforce` to its path.
build() {
  local profile=${1:-dev}
  (cd "$root" && cargo build --locked --profile "$profile")
  inforce=$target/${profile/#dev/debug}/inforce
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

# need PROGRAM: uses the machine's own program, or else fetches conda-forge's.
need() {
  command -v "$1" >/dev/null || from_conda "$1" "$1"
}

# Some tests make a repository with a reftable, which needs git 2.45.
need_git() {
  [[ $(git init -h 2>&1) == *ref-format* ]] || from_conda git git
}

# Some hosts need Node.js 22.
need_node() {
  local major
  major=$(node -p 'parseInt(process.versions.node)' 2>/dev/null) || major=0
  ((major >= 22)) || from_conda node 'nodejs=22'
}

# Puts the real ast-grep on PATH, at the version of its crates that we build in.
fetch_ast_grep() {
  local version
  version=$(sed -n '/^name = "ast-grep-core"/{n;s/.*"\(.*\)".*/\1/p;}' "$root/Cargo.lock")
  from_npm "ast-grep-$version" "@ast-grep/cli@$version"
  PATH=$cache/ast-grep-$version/node_modules/.bin:$PATH
}

# pins [NAME...]: prints a line "NAME PACKAGE VERSION KIND" for each program that can be fetched, or for those named.
# A host has a line for each major version, oldest first. KIND is `host`, or `borrower` for a program
# that runs a host's hooks. The pins stand once, in the program, beside the facts that were measured
# on them. Needs `inforce` and Node.js.
pins() {
  local all name
  all=$("$inforce" hosts --json | node "$root/scripts/pins.mjs")
  (($# > 0)) || echo "$all"
  for name in "$@"; do
    grep "^$name " <<<"$all" || fail "there is no host \`$name\` that can be fetched"
  done
}

# fetch_host pinned|newest NAME PACKAGE VERSION: fetches one program, and sets `host_folder` to its folder.
fetch_host() {
  local name=$2 package=$3 version=$4
  if [[ $1 == newest ]]; then version=$(npm view "$package" version); fi
  from_npm "$name-$version" "$package@$version"
  host_folder=$cache/$name-$version/node_modules/.bin
}

# fetch_hosts pinned|newest [NAME...]: fetches these programs, or all, and sets `host_folders` to the
# folders to put in front of PATH. A host's oldest major version comes first. Needs `inforce`.
fetch_hosts() {
  local which=$1 wanted name package version
  shift
  need_node
  wanted=$(pins "$@")
  host_folders=
  while read -r name package version _ <&3; do
    fetch_host "$which" "$name" "$package" "$version"
    host_folders+=$host_folder:
  done 3<<<"$wanted"
  host_folders+=$(dirname "$(command -v node)")
}
