name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  builds:
    runs-on: ubuntu-latest
    container: rust:1.95-bookworm
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: |
          git config --global --add safe.directory "$PWD"
          rustup component add clippy
          apt-get update -qq
          apt-get install -y -qq g++-aarch64-linux-gnu libclang-dev qemu-user
      - run: scripts/check-builds

  wheel:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, macos-15-intel]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.10"
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --manifest-path python/Cargo.toml --out dist
          manylinux: "2_28"
          rust-toolchain: "1.95"
      - name: Run the demo from the wheel, outside the checkout
        run: |
          pip install dist/*.whl
          cd "$RUNNER_TEMP"
          pronomix demo --device cpu
          python -c "import pronomix; print(pronomix.load('pronomix-demo'))"
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.os }}
          path: dist

  # The LGPL wants the source beside the wheels, KenLM's included, so that they can be relinked.
  source:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: |
          mkdir -p .cargo dist
          cargo vendor --locked crates > .cargo/config.toml
          tar --create --gzip --exclude ./.git --exclude ./dist --transform 's,^\.,pronomix,S' --file dist/pronomix-source.tar.gz .
      - uses: actions/upload-artifact@v4
        with:
          name: source
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: [builds, wheel, source]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
