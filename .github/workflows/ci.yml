name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --component rustfmt,clippy && rustup default 1.95
      - run: .ci/run

  # These builds give the dependencies other features than the tests do, so they share no work with the job above.
  library:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --component clippy --target wasm32-unknown-unknown
      - run: cargo +1.95 clippy --locked -p gigalife --no-default-features -- -D warnings
      - run: >-
          cargo +1.95 clippy --locked --target wasm32-unknown-unknown
          -p gigalife-core -p gigalife-cpu -p gigalife-gpu -p gigalife-sim -p gigalife-view -- -D warnings

  # Tests that need Xvfb, Golly or a missing adapter are reported as ignored here.
  others:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --component clippy
      - run: cargo +1.95 clippy --locked --all-targets -- -D warnings
      - run: cargo +1.95 test --locked
