name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - uses: mamba-org/setup-micromamba@v2
      - name: Allow the user namespaces that the sandbox tests make
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      # All of .ci/run but Wine, which the next job has no need of.
      - run: make lint test-release test

  native:
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        runner: [windows-latest, macos-latest]
        python: ["3.11", "3.x"] # the oldest and the newest
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          check-latest: true
      - run: python -m pip install --requirement requirements-dev.txt .
      - name: kqueue
        if: runner.os == 'macOS'
        run: |
          ulimit -n 10240
          python -m pytest tests/freshness tests/parity/test_properties.py -k "kqueue or sweep"
      - name: The whole suite
        if: ${{ !cancelled() }}
        run: python -m pytest --numprocesses=auto

  wheel:
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      # maturin alone would leave surefind-rg out, so the project's own back end builds.
      - run: pipx run cibuildwheel==3.2.1 --output-dir dist
        env:
          CIBW_BUILD: cp311-*
          CIBW_ARCHS: native
          # Several grammars have no wheel there, and their sources do not build.
          CIBW_SKIP: "*-musllinux_aarch64"
          # On Linux it builds twice, in a container with glibc and in one with musl.
          CIBW_BEFORE_ALL_LINUX: curl -sSf https://sh.rustup.rs | sh -s -- -y --profile minimal
          CIBW_ENVIRONMENT_LINUX: PATH=$HOME/.cargo/bin:$PATH
          CIBW_ENVIRONMENT_MACOS: MACOSX_DEPLOYMENT_TARGET=11.0
          CIBW_TEST_COMMAND: python {project}/tests/release/smoke.py
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.runner }}
          path: dist

  npm:
    needs: wheel
    runs-on: ${{ matrix.runner }}
    # The program needs the glibc that it was frozen on, so Linux takes an older one.
    container: ${{ startsWith(matrix.runner, 'ubuntu') && 'python:3.14-bookworm' || '' }}
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest]
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - if: runner.os != 'Linux'
        uses: actions/setup-python@v5
        with:
          python-version: "3.14"
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      # For the licences of the kernel's crates.
      - uses: dtolnay/rust-toolchain@stable
      - uses: actions/download-artifact@v4
        with:
          name: wheel-${{ matrix.runner }}
          path: wheels
      - name: Freeze the wheel
        run: |
          python -m pip install --requirement requirements-dev.txt
          python -m pip install --no-index --no-deps --find-links wheels surefind
          python packaging/freeze.py target/frozen
          python packaging/pack.py target/frozen dist/npm
      - name: Try it, through `dsh plugin add` and `npm install --global`
        run: |
          .ci/node-peers "$(python -c 'import sys; print(sys.prefix)')/peers"
          python -m pytest tests/release/test_bundle.py tests/release/test_windows_bundle.py
      - uses: actions/upload-artifact@v4
        with:
          name: npm-${{ matrix.runner }}
          path: dist/npm

  sdist:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --out dist
      - uses: actions/upload-artifact@v4
        with:
          name: sdist
          path: dist

  publish:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [linux, native, wheel, npm, sdist]
    runs-on: ubuntu-latest
    # PyPI must list this workflow and environment as the project's trusted publisher.
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: "{wheel-*,sdist}"
          path: dist
          merge-multiple: true
      - name: Check that the tag is the packages' version
        run: test -f "dist/surefind-${GITHUB_REF_NAME#v}.tar.gz"
      - uses: pypa/gh-action-pypi-publish@release/v1

  publish-npm:
    # After PyPI, whose job checks the tag.
    needs: publish
    runs-on: ubuntu-latest
    environment: npm
    permissions:
      id-token: write
    steps:
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          registry-url: https://registry.npmjs.org
      - uses: actions/download-artifact@v4
        with:
          pattern: npm-*
      # The plugin goes last, so that nobody gets it without its program. A second run skips what
      # the first has published.
      - name: Publish each platform's package, and then the plugin
        env:
          # Only the first release needs it: see docs/publishing.md.
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          version=${GITHUB_REF_NAME#v}
          for tarball in ./npm-*/surefind-dsh-*-*-"$version".tgz ./npm-ubuntu-latest/surefind-dsh-"$version".tgz; do
            name=$(basename "$tarball" "-$version.tgz")
            [ -n "$(npm view "$name@$version" version 2>/dev/null)" ] || npm publish "$tarball" --provenance --access public
          done
