# It has been checked with actionlint, but has not yet run on GitHub, and nothing has run on a Mac.
name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          # The tests build the last release from the history.
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      # GitHub sets CI=true, so a test whose program is missing fails.
      - name: Install the programs that the tests drive (Linux)
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes fish git-crypt less lsof screen tcsh tmux vim zsh
      - name: Install the programs that the tests drive (macOS)
        if: runner.os == 'macOS'
        run: brew install bash coreutils fish git-crypt screen tmux
      - run: npm test
