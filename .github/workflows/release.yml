name: release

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
          - {arch: amd64, runner: ubuntu-24.04}
          - {arch: arm64, runner: ubuntu-24.04-arm}
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
      packages: write
    env:
      ARCH: ${{ matrix.arch }}
    steps:
      - uses: actions/checkout@v4
      - name: Make the packages
        # In the oldest Debian that they are for, as they use its C and C++ runtimes.
        run: |
          echo "REGISTRY=ghcr.io/${GITHUB_REPOSITORY,,}" >>"$GITHUB_ENV"
          docker run --rm --volume "$PWD:/source" --workdir /source debian:bookworm \
            scripts/package "ghcr.io/${GITHUB_REPOSITORY,,}"
      - name: Push the built-in servers' images
        env:
          TOKEN: ${{ github.token }}
        run: |
          sudo apt-get install --yes ./build/packages/*.deb
          test "$(mcp-box --version)" = "mcp-box ${GITHUB_REF_NAME#v}"
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          for server in profiles/servers/*; do
            mcp-box build "${server##*/}" --registry "$REGISTRY/$ARCH" --push
          done
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ matrix.arch }}
          path: |
            build/packages/*.deb
            build/packages/*.tar.gz

  build-macos:
    strategy:
      matrix:
        # Homebrew's libraries need the runner's macOS or a later one, as scripts/homebrew-formula says.
        runner: [macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - run: scripts/test --quick
      - name: Make the tarball
        run: scripts/package "ghcr.io/$(tr '[:upper:]' '[:lower:]' <<<"$GITHUB_REPOSITORY")"
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ matrix.runner }}
          path: build/packages/*.tar.gz

  publish:
    needs: [build, build-macos]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: {path: packages, merge-multiple: true}
      - name: Give each image one name for both architectures
        run: |
          sudo apt-get install --yes ./packages/*_amd64.deb
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          registry=ghcr.io/${GITHUB_REPOSITORY,,}
          for image in $(mcp-box list --json | jq -r '.image | ltrimstr("localhost/mcp-box/")'); do
            docker buildx imagetools create --tag "$registry/$image" "$registry"/{amd64,arm64}/"$image"
          done
      - name: Publish the packages and the Homebrew formula
        run: |
          scripts/homebrew-formula "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" "${GITHUB_REF_NAME#v}" packages >packages/mcp-box.rb
          cd packages
          sha256sum -- *.deb *.tar.gz mcp-box.rb >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes -- *
