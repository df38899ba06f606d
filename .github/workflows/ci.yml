name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 26
          cache: npm
      - name: Install the programs that some tests need
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq netcat-openbsd socat zsh tmux bubblewrap
          # Ubuntu keeps user namespaces from bubblewrap, and the sandbox's tests would be skipped.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install the programs that some tests need
        if: runner.os == 'macOS'
        run: brew install tmux
      - run: npm ci
      - run: npm test

  # Lint, types, the scan and the end-to-end tests, some of which need root.
  all:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    container:
      image: node:26-bookworm
      options: --privileged --init
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: chown -R root:root .
      - run: .ci/run
