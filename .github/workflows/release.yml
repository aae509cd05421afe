# A tag `vX.Y.Z` becomes a release, with archives named as `package.metadata.binstall` expects.
# cargo-binstall also needs `repository` in Cargo.toml, set to where this workflow runs.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: x86_64-apple-darwin }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && rustup target add "$TARGET"
      - run: cargo build --locked --release --target "$TARGET"
      - name: Pack
        run: |
          binary=inforce
          if [[ $TARGET == *windows* ]]; then binary=inforce.exe; fi
          cp "target/$TARGET/release/$binary" .
          tar -czf "inforce-$TARGET.tgz" "$binary" README.md LICENSE-APACHE LICENSE-MIT
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: inforce-*.tgz

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum inforce-*.tgz > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes inforce-*.tgz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
