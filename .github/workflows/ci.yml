name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    # Debian has every program that .ci/run installs with apt.
    container: rust:1.95-bookworm
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 20 }
      - uses: mamba-org/setup-micromamba@v2
        with: { init-shell: none }
      - run: |
          rustup component add clippy rustfmt
          apt-get update -qq && apt-get install -y -qq python3-venv
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run
      - uses: actions/upload-artifact@v4
        with: { name: vscode, path: editors/vscode/nfg.vsix }

  build:
    strategy:
      matrix:
        include:
          # The container's C library is older than the runner's, so the program runs on more systems.
          - { os: ubuntu-latest, container: "rust:1.95-bookworm", target: x86_64-unknown-linux-gnu, file: nfg }
          - { os: macos-latest, target: aarch64-apple-darwin, file: nfg }
          - { os: macos-latest, target: x86_64-apple-darwin, file: nfg }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, file: nfg.exe }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    defaults:
      run: { shell: bash }
    steps:
      - uses: actions/checkout@v4
      - run: |
          rustup target add ${{ matrix.target }}
          cargo build --locked --release --target ${{ matrix.target }}
          .ci/archive target/${{ matrix.target }}/release/${{ matrix.file }} nfg-${{ matrix.target }}.tar.gz
      - uses: actions/upload-artifact@v4
        with: { name: "${{ matrix.target }}", path: "nfg-*.tar.gz" }

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [test, build]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: { merge-multiple: true }
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}
