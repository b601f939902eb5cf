name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    container: rust:1.95-bookworm
    timeout-minutes: 60
    env:
      CARGO_TARGET_DIR: /tmp/target
      PRONOMIX_SHARED: /tmp/shared
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: /tmp/target
          key: target-${{ hashFiles('Cargo.lock', 'Cargo.toml') }}
      # The reference data is not ours to publish, and no test may skip: see docs/development.md.
      - name: Fetch the reference data
        env:
          URL: ${{ secrets.PRONOMIX_SHARED_URL }}
        run: |
          test -n "$URL" || { echo "set the secret PRONOMIX_SHARED_URL to a .tar.gz of data/ and reference/"; exit 1; }
          mkdir -p "$PRONOMIX_SHARED"
          curl --fail --silent --show-error --location "$URL" | tar --extract --gzip --directory "$PRONOMIX_SHARED"
      - run: rustup component add clippy rustfmt
      - run: .ci/run
