name: Nightly campaign

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  fuzz:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - run: >
          cargo run --release --locked -- fuzz --time 1h --seed ${{ github.run_id }}
          --shard ${{ matrix.shard }}/4 --out shard
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: shard

  report:
    needs: fuzz
    if: always()
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: shards
      - run: cargo run --release --locked -- report shards/* --html report.html
      - uses: actions/upload-artifact@v4
        with:
          name: report
          path: report.html
