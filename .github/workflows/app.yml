name: Build the app

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Ubuntu that Qt's wheels support, because the app requires the build system's glibc version.
        os: [ubuntu-22.04, windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - name: Install Qt's system libraries and a virtual X display
        if: runner.os == 'Linux'
        run: sudo python3 -B packaging/bootstrap.py system build
      - name: Shorten the temporary directory, so that llama.cpp's source paths fit MAX_PATH
        if: runner.os == 'Windows'
        run: |
          mkdir /c/t
          printf '%s\n' 'TMP=C:\t' 'TEMP=C:\t' >> "$GITHUB_ENV"
      - name: Build the app and run its smoke test
        run: python packaging/bootstrap.py build
      - uses: actions/upload-artifact@v7
        with:
          name: leafmark-${{ runner.os }}
          path: dist/
          compression-level: 0
          if-no-files-found: error
