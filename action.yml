name: inforce
description: Installs inforce, and checks the rule files, the change, the exported copies and the libraries' pins

inputs:
  checks:
    description: Which of `check`, `verify`, `export` and `library` to run. `none` only installs
    default: check verify export library
  base:
    description: The branch, tag or commit that `verify` compares with. By default it follows from the event
    default: ""
  library:
    description: Libraries that `verify` applies although the repository does not name them, each as URL or URL#REF
    default: ""
  strict:
    description: "`true` fails on the warnings of `check` and `verify` too"
    default: "false"
  export-hosts:
    description: The hosts for `export --check`, as you name them to `inforce export`
    default: ""
  directory:
    description: The checkout to check
    default: .
  program:
    description: An inforce that is installed already, to use in place of this action's
    default: ""

runs:
  using: composite
  # Every value reaches the script as a variable. In a `run` line the shell would read it as code.
  steps:
    - name: Install inforce
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" install'
      env:
        INPUT_PROGRAM: ${{ inputs.program }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
    - name: Run inforce
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" run'
      env:
        INPUT_CHECKS: ${{ inputs.checks }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_LIBRARY: ${{ inputs.library }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_EXPORT_HOSTS: ${{ inputs.export-hosts }}
        INPUT_DIRECTORY: ${{ inputs.directory }}
        EVENT_BEFORE: ${{ github.event.merge_group.base_sha || github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
