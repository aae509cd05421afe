# Finds the commit that a change starts from, for scripts/action. The clone may hold only one commit.
# shellcheck shell=bash

is_shallow() {
  [[ $(git rev-parse --is-shallow-repository) == true ]]
}

commit_of() {
  git rev-parse --verify --quiet --end-of-options "$1^{commit}"
}

fetch() {
  git fetch --quiet --no-tags --no-recurse-submodules "$@"
}

# Most bases are a few commits back. A failure is left for the code that needs the missing commits to report.
deepen() {
  if is_shallow; then fetch --deepen=50 origin "$(git rev-parse HEAD)" || true; fi
}

# branch NAME: prints the tip of one of origin's branches.
branch() {
  commit_of "refs/remotes/origin/$1" || fetched "refs/heads/$1"
}

fetched() {
  # Git could read anything else as an option, or as an order to write a ref.
  if [[ $1 == [-+]* ]] || ! git check-ref-format --allow-onelevel "$1"; then return 1; fi
  fetch origin "$1" && commit_of FETCH_HEAD
}

# fork_of COMMIT: prints where HEAD left its history. In a shallow clone only an ancestor is certain.
fork_of() {
  if is_shallow && ! git merge-base --is-ancestor "$1" HEAD; then
    fetch --unshallow origin "$1" "$(git rev-parse HEAD)" || fail "cannot fetch the history; $more_history"
  fi
  git merge-base "$1" HEAD
}

more_history="check out with \`fetch-depth: 0\`, or set the input \`base\`"

# start_of_push COMMIT: prints the commit before the push, unless the push took in commits of the default branch
# by a merge or a rebase. Those lines are not the branch's, so it then prints where the branch leaves the default one.
start_of_push() {
  local tip fork default=${DEFAULT_BRANCH:-}
  if [[ ${GITHUB_EVENT_NAME:-} == push && -n $default && ${GITHUB_REF:-} != "refs/heads/$default" ]] &&
    tip=$(branch "$default") && fork=$(fork_of "$tip") && ! git merge-base --is-ancestor "$fork" "$1"; then
    echo "$fork"
  else
    echo "$1"
  fi
}

# Prints the base of the change, or nothing if every line of the tree is new.
find_base() {
  local tip start before=${EVENT_BEFORE:-} default=${DEFAULT_BRANCH:-}
  deepen
  if [[ -n ${INPUT_BASE:-} ]]; then
    tip=$(commit_of "$INPUT_BASE" || fetched "${INPUT_BASE#origin/}") ||
      fail "the input \`base\` names \`$INPUT_BASE\`, which is neither in the checkout nor in its origin"
    fork_of "$tip" || fail "\`$INPUT_BASE\` shares no history with the checkout; name another \`base\`"
    return
  fi

  # A pull request's event has a `before` too, but that leaves out its earlier pushes.
  if [[ -n ${GITHUB_BASE_REF:-} ]]; then
    tip=$(branch "$GITHUB_BASE_REF") || fail "cannot fetch the branch \`$GITHUB_BASE_REF\`; $more_history"
    fork_of "$tip" || fail "\`$GITHUB_BASE_REF\` shares no history with the checkout; set the input \`base\`"
    return
  fi

  # It is all zeros for a new branch, and may be gone after a forced push.
  if [[ $before == *[!0]* ]] && tip=$(commit_of "$before" || fetched "$before") && start=$(fork_of "$tip"); then
    start_of_push "$start"
    return
  fi
  if [[ ${GITHUB_EVENT_NAME:-} == push && ${GITHUB_REF:-} == "refs/heads/$default" ]]; then
    return
  fi
  # A schedule's event names no default branch, but runs on it.
  if [[ -z $default ]]; then
    git rev-parse HEAD
    return
  fi
  tip=$(branch "$default") || fail "cannot fetch the branch \`$default\`; $more_history"
  fork_of "$tip" || true
}
