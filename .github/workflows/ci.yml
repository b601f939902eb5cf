name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  CARGO_TARGET_DIR: /tmp/target

jobs:
  # It needs no secret, so it passes in a fork and for a fork's pull request.
  check:
    runs-on: ubuntu-latest
    container: rust:1.95-bookworm
    timeout-minutes: 60
    outputs:
      has-reference-data: ${{ steps.secret.outputs.exists }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: /tmp/target
          key: target-${{ hashFiles('Cargo.lock', 'Cargo.toml') }}
      - run: rustup component add clippy rustfmt
      - run: .ci/run --without-reference-data
      # A job's own condition cannot see secrets.
      - id: secret
        env:
          EXISTS: ${{ secrets.PRONOMIX_SHARED_URL != '' }}
        run: echo "exists=$EXISTS" >> "$GITHUB_OUTPUT"

  # The reference data is not ours to publish: see docs/development.md.
  reference:
    needs: check
    if: needs.check.outputs.has-reference-data == 'true'
    runs-on: ubuntu-latest
    container: rust:1.95-bookworm
    timeout-minutes: 60
    env:
      PRONOMIX_SHARED: /tmp/shared
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache/restore@v4
        with:
          path: /tmp/target
          key: target-${{ hashFiles('Cargo.lock', 'Cargo.toml') }}
      - name: Fetch the reference data
        env:
          URL: ${{ secrets.PRONOMIX_SHARED_URL }}
        run: |
          mkdir -p "$PRONOMIX_SHARED"
          curl --fail --silent --show-error --location "$URL" | tar --extract --gzip --directory "$PRONOMIX_SHARED"
      - run: rustup component add clippy rustfmt
      - run: .ci/run
