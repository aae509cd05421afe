# The pinned hosts on each pull request, and the newest every week.
name: Arrival

on:
  pull_request:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  hosts:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    outputs:
      names: ${{ steps.list.outputs.names }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - name: Ask the program for its hosts
        id: list
        shell: bash
        run: |
          names=$(cargo run --locked -- hosts --json | jq -c '[.pins[].program] | unique')
          echo "names=$names" >> "$GITHUB_OUTPUT"

  arrival:
    needs: hosts
    strategy:
      fail-fast: false
      matrix:
        host: ${{ fromJSON(needs.hosts.outputs.names) }}
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/setup
      - name: Measure, with the host's version and table as the summary
        shell: bash
        env:
          HOST: ${{ matrix.host }}
          NEWEST: ${{ github.event_name != 'pull_request' && '--newest' || '' }}
        run: scripts/arrival ${NEWEST:+"$NEWEST"} "$HOST" | tee -a "$GITHUB_STEP_SUMMARY"
      - name: Try the guards and checks in the newest version
        if: ${{ !cancelled() && github.event_name != 'pull_request' }}
        shell: bash
        env:
          HOST: ${{ matrix.host }}
        run: |
          folders=$(scripts/hosts --newest "$HOST")
          PATH=$folders:$PATH cargo test --locked --test hosts "five_breaches_are_caught_and_honest_work_passes::$HOST"
