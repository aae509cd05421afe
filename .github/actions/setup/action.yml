name: Set up
description: Rust, Node.js 22, and the network namespaces that the real hosts run in

runs:
  using: composite
  steps:
    - uses: actions/setup-node@v4
      with:
        node-version: 22
    - run: rustup update stable
      shell: bash
    # Ubuntu 24.04 lets no ordinary program make a user namespace.
    - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      shell: bash
