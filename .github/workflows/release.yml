# On a tag: builds the archives, tests them on real Windows and macOS, and drafts a release with them.
name: Release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read
jobs:
  build:
    runs-on: ubuntu-latest
    # Debian 12, whose source packages are the libraries of a release.
    container:
      image: debian:12
      options: --init
    timeout-minutes: 90
    steps:
      - name: Install what the checkout and micromamba need
        run: |
          apt-get update
          apt-get install -y --no-install-recommends bzip2 ca-certificates git
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Let git use a checkout that belongs to the runner's user
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      # ./dev gets zig from conda-forge with it.
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: ./dev release
      - uses: actions/upload-artifact@v4
        with:
          name: archives
          path: build-release/archives/
      # A tar file keeps the programs executable.
      - name: Build the unit tests for Windows and macOS
        run: |
          ./dev build-tests windows macos
          tar -czf unit-tests.tar.gz build-windows/tests/*_test.exe build-macos/tests/*_test
      - uses: actions/upload-artifact@v4
        with:
          name: unit-tests
          path: unit-tests.tar.gz

  test:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        system: [windows, macos]
    runs-on: ${{ matrix.system }}-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v4
        with:
          path: build-artifacts
          merge-multiple: true
      - run: tar -xzf build-artifacts/unit-tests.tar.gz
      - name: Run the unit tests, and the command's tests on the archive's command
        shell: bash
        env:
          SYSTEM: ${{ matrix.system }}
        run: python tests/platforms/run.py build-artifacts/perfconv-*-"$SYSTEM"-* "build-$SYSTEM/tests"

  draft:
    needs: test
    if: github.ref_type == 'tag'
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: archives
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes "See CHANGELOG.md." perfconv-* SHA256SUMS
