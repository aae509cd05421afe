# A tag `vX.Y.Z` becomes a release, with archives named as `package.metadata.binstall` expects.
# cargo-binstall also needs `repository` in Cargo.toml, set to where this workflow runs.
# The npm tarballs and the wheels are files of that release, and go to no registry.
# Started by hand on a branch, it builds them and releases nothing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: x86_64-apple-darwin }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup update stable && rustup target add "$TARGET"
      - name: The tag is the crate's version
        if: github.ref_type == 'tag'
        run: '[[ $(cargo pkgid) == *[#@]"${GITHUB_REF_NAME#v}" ]]'
      - run: scripts/package dist --target "$TARGET"
      - name: The program runs on a distribution with glibc 2.17
        if: runner.os == 'Linux'
        run: |
          mkdir old
          tar -xzf "dist/inforce-$TARGET.tgz" -C old
          docker run --rm --volume "$PWD/old:/old" centos:7 /old/inforce --version
      # Every platform builds the same launcher, and the release takes one.
      - if: matrix.target != 'x86_64-unknown-linux-gnu'
        run: rm dist/inforce-[0-9]*.tgz
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/*
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum inforce-* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes inforce-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
