# Gets the program that belongs to the action's own ref, for scripts/action.
# shellcheck shell=bash disable=SC2154 # `root` is set in scripts/action.

# Prints this runner's target, from those in .github/workflows/release.yml.
runner_target() {
  case ${RUNNER_OS:-}-${RUNNER_ARCH:-} in
    Linux-X64) echo x86_64-unknown-linux-gnu ;;
    Linux-ARM64) echo aarch64-unknown-linux-gnu ;;
    macOS-X64) echo x86_64-apple-darwin ;;
    macOS-ARM64) echo aarch64-apple-darwin ;;
    Windows-*) echo x86_64-pc-windows-msvc ;;
  esac
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

# download FOLDER: succeeds if the action's ref is a release, with an archive for this runner.
download() {
  local target archive file release=${GITHUB_SERVER_URL:-}/${ACTION_REPOSITORY:-}/releases/download/${ACTION_REF:-}
  target=$(runner_target)
  archive=inforce-$target.tgz
  [[ ${ACTION_REF:-} =~ ^v[0-9]+\.[0-9]+\.[0-9]+ && -n $target ]] || return 1
  for file in SHA256SUMS "$archive"; do
    curl --fail --silent --show-error --location --retry 3 --output "$1/$file" "$release/$file" || return 1
  done
  if ! grep -qxF "$(sha256 <"$1/$archive")  $archive" "$1/SHA256SUMS"; then
    fail "$release/$archive does not match its checksum; run the job again"
  fi
  # GNU tar would take the backslashes of a Windows path for escapes, so it is given no path.
  (cd "$1/bin" && tar -xzf -) <"$1/$archive" || fail "cannot unpack $release/$archive"
}

# compile FOLDER
compile() {
  local cargo=(cargo) rust
  echo "There is no release to download for this ref and runner, so inforce is built. That takes minutes."
  if command -v rustup >/dev/null; then
    rust=$(sed -n 's/^rust-version = "\(.*\)".*/\1/p' "$root/Cargo.toml")
    rustup toolchain install "$rust" --profile minimal --no-self-update
    cargo=(rustup run "$rust" cargo)
  fi
  command -v "${cargo[0]}" >/dev/null || fail "the runner has no Rust; use the action at a release's tag, or set \`program\`"
  # Cargo runs in the action's folder, so that the project's own settings for cargo play no part.
  (cd "$root" && "${cargo[@]}" install --locked --path . --root "$1") || fail "inforce could not be built"
}

install_program() {
  local folder program
  if [[ -n ${INPUT_PROGRAM:-} ]]; then
    program=$(type -P -- "$INPUT_PROGRAM") || fail "the input \`program\` names \`$INPUT_PROGRAM\`, which is no program"
    case ${program##*/} in
      inforce | inforce.exe) ;;
      *) fail "the input \`program\` names $program; hooks and later steps need the name \`inforce\`" ;;
    esac
    folder=$(cd -- "$(dirname -- "$program")" && pwd)
  else
    folder=$(mktemp -d "${RUNNER_TEMP:-/tmp}/inforce.XXXXXX")
    mkdir "$folder/bin"
    download "$folder" || compile "$folder"
    folder=$folder/bin
  fi
  "$folder/inforce" --version || fail "$folder/inforce does not run on this runner"
  # The runner reads this file, and on Windows it does not know bash's paths.
  if command -v cygpath >/dev/null; then folder=$(cygpath --windows "$folder"); fi
  echo "$folder" >>"$GITHUB_PATH"
}
