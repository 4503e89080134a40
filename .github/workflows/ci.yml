name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 20.19.0 # The least that `engines` allows.
      - run: bash .ci/run
      - uses: actions/upload-artifact@v7
        with:
          name: types
          path: lib/native.d.ts

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64-gnu, runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { platform: linux-x64-musl, runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { platform: linux-arm64-gnu, runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { platform: linux-arm64-musl, runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: win32-x64-msvc, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    env:
      BINARY: pi-stow.${{ matrix.platform }}.node
      MACOSX_DEPLOYMENT_TARGET: "11.0"
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - run: npm ci --ignore-scripts
      - name: Build with zig, for old glibc and for musl
        if: runner.os == 'Linux'
        run: |
          rustup target add ${{ matrix.target }}
          python3 -m venv .tools/zig
          .tools/zig/bin/pip install ziglang==0.17.1 cargo-zigbuild==0.24.1
          PATH="$PWD/.tools/zig/bin:$PATH" npm run cross-build -- ${{ matrix.platform }}
          cp "release/binaries/$BINARY" .
      - name: Build natively
        if: runner.os != 'Linux'
        run: npm run build
      - run: cargo test --locked -- --include-ignored
      - name: Test the binary
        if: ${{ !endsWith(matrix.platform, 'musl') }}
        run: node scripts/release/smoke.mjs && npm run test:addon
      - name: Test the binary on Alpine
        if: endsWith(matrix.platform, 'musl')
        run: docker run --rm -v "$PWD:/project" -w /project node:20.19.0-alpine node scripts/release/smoke.mjs
      - uses: actions/upload-artifact@v7
        with:
          name: binary-${{ matrix.platform }}
          path: ${{ env.BINARY }}
          if-no-files-found: error

  publish:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [check, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 24
          check-latest: true # Trusted publishing needs npm 11.5.1 or later.
          package-manager-cache: false
      - uses: actions/download-artifact@v8
        with:
          pattern: binary-*
          path: release/binaries
          merge-multiple: true
      - uses: actions/download-artifact@v8
        with:
          name: types
          path: lib
      - name: Stage
        run: |
          test "v$(node -p 'require("./package.json").version')" = "$GITHUB_REF_NAME"
          npm run stage -- --binaries release/binaries --require-all
      # A package's first version is published by hand, from these.
      - uses: actions/upload-artifact@v7
        with:
          name: tarballs
          path: release/*.tgz
          overwrite: true
      # npm trades the job's identity token for the right to publish, so there is no secret.
      - name: Publish the platform packages, then the root
        run: |
          version=${GITHUB_REF_NAME#v}
          for tarball in ./release/pi-stow-[a-z]*.tgz "./release/pi-stow-$version.tgz"; do
            name=$(basename "$tarball" "-$version.tgz")
            if [ "$(npm view "$name@$version" version 2>/dev/null)" = "$version" ]; then
              echo "$name@$version is already published."
            else
              npm publish "$tarball" --provenance --access public
            fi
          done
