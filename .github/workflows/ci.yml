name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    name: Whole suite (${{ matrix.os }}, Node ${{ matrix.node }})
    strategy:
      fail-fast: false
      matrix:
        include:
          # Node 20 makes the launcher fetch the official Node.
          - { os: ubuntu-24.04, node: 20 }
          - { os: ubuntu-24.04-arm, node: 24 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          # The upgrade tests build earlier releases from history.
          fetch-depth: 0
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
      - run: sudo apt-get update && sudo apt-get install -y shellcheck tmux xz-utils zsh fish
      - if: runner.arch == 'ARM64'
        run: sudo apt-get install -y chromium-browser
      - run: .ci/run

  macos:
    name: A Mac as client and as host
    runs-on: macos-15
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Pack for Linux hosts
        run: |
          npm run bundle -- --platform linux-x64 --out "$RUNNER_TEMP/x64"
          npm run bundle -- --platform linux-arm64 --out "$RUNNER_TEMP/arm64"
      - name: A terminal outlives the server
        run: |
          vibex() { node scripts/vibex.cjs "$@"; }
          test "$(vibex exec local -- uname -s)" = Darwin
          vibex term new local kept
          kill -9 "$(vibex --json status local | jq .pids.server)"
          test "$(vibex --json term list local | jq -r '.[0].state')" = running

  wsl:
    name: A real WSL distro
    runs-on: windows-2025
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Install one distro to be the host, and one to run the suite
        run: |
          wsl --update --web-download
          wsl --install Debian --name Scratch --no-launch --web-download
          wsl --install Debian --name Driver --no-launch --web-download
      - name: The Windows client installs and runs a command
        run: |
          $system = node scripts/vibex.cjs exec wsl:Scratch '--' uname -s
          if ($system -ne 'Linux') { exit 1 }
      - name: The link suite and the terminal tests
        run: |
          wsl -d Driver -u root --exec sh -c 'apt-get update && apt-get install -y ca-certificates git nodejs npm && git config --global safe.directory \* && git clone . /root/clone'
          if ($LASTEXITCODE -ne 0) { exit 1 }
          wsl -d Driver -u root --cd /root/clone --exec env VIBEX_TEST_WSL_DISTRO=Scratch npm test '--' test/wsl

  desktop:
    name: Electron (${{ matrix.os }})
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Smoke test, on a virtual screen
        if: runner.os == 'Linux'
        run: |
          # Ubuntu 24.04 denies Chromium's sandbox the user namespaces that it needs.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          xvfb-run npm run test:electron
      - name: Smoke test
        if: runner.os != 'Linux'
        run: npm run test:electron
      - run: npm run package:desktop
        env:
          CSC_IDENTITY_AUTO_DISCOVERY: "false"
      - uses: actions/upload-artifact@v5
        with:
          name: desktop-${{ runner.os }}
          path: release/vibex-remote-*
          if-no-files-found: error
