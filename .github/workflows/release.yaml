name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  ci:
    uses: ./.github/workflows/ci.yaml

  macos:
    runs-on: macos-15
    timeout-minutes: 90
    env:
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: scripts/publish "$GITHUB_REF_NAME" --native darwin_arm64
      - uses: actions/upload-artifact@v4
        with:
          name: macos
          path: target/dist

  publish:
    needs: [ci, macos]
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    permissions:
      contents: write
      packages: write
      # cosign signs with the workflow's own identity, so there is no key to keep.
      id-token: write
    env:
      REGISTRY: ghcr.io
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          name: macos
          path: target/dist
      - run: docker login "$REGISTRY" --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
        env:
          TOKEN: ${{ github.token }}
      - run: >-
          scripts/publish "$GITHUB_REF_NAME" --to "$REGISTRY/$GITHUB_REPOSITORY_OWNER"
          --downloads "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
      - run: gh release create "$GITHUB_REF_NAME" target/dist/* --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
