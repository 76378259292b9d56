name: platforms

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  arm64:
    runs-on: ubuntu-24.04
    # Ubuntu keeps its arm64 packages in another archive.
    container: debian:bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: scripts/test-arm64

  nix:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: cachix/install-nix-action@v31
      - name: Build the program and the images
        run: |
          nix build --print-build-logs
          result/bin/mcp-box --version
          nix build --print-build-logs --no-link .#fetch .#filesystem .#remote .#shell .#sqlite
      - name: Build the inits in the development shell
        run: |
          nix develop --command cmake --preset dev
          nix develop --command cmake --build --preset dev --target inits
      - name: Load each image, and list its server's tools
        env:
          MESSAGES: |
            {"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}
            {"jsonrpc":"2.0","method":"notifications/initialized"}
            {"jsonrpc":"2.0","id":1,"method":"tools/list"}
        run: |
          for server in fetch filesystem shell sqlite; do
            result/bin/mcp-box build "$server" --nix .
            printf %s "$MESSAGES" | result/bin/mcp-box run "$server" | jq --exit-status 'select(.id == 1).result.tools[0].name'
          done
      - name: Use the shell server's tools
        run: |
          result/bin/mcp-box run shell -- bash -ec '
            type awk curl diff fd file find git grep gzip jq make patch ps rg sed sqlite3 tar tree unzip wget xz zip
            pip --version
            python3 -m venv /var/tmp/venv'
