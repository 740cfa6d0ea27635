# Runs this project's script tests on the simulator and under QEMU.
# Set the repository variable PUCE_GIT to the git URL that you installed `puce` from.
name: scripts
on: [push, pull_request]

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: Install QEMU and the Rust targets
        run: |
          sudo apt-get update
          sudo apt-get install -y {{packages}}
          rustup update stable
          rustup target add {{targets}}
      - name: Install puce
        env:
          PUCE_GIT: ${{ vars.PUCE_GIT }}
        run: cargo install --locked --no-default-features --git "$PUCE_GIT" puce
      - run: puce fmt --check
      - run: puce test
