#!/usr/bin/env bash
# Builds the cargo-fuzz targets for ClusterFuzzLite, which sets $OUT.
set -euo pipefail

cargo fuzz build --release
for target in $(cargo fuzz list); do
    cp fuzz/target/*/release/"$target" "$OUT/"
done
zip -qj "$OUT/mutate_seed_corpus.zip" corpus/{semantics,pitfalls,showcase}/*.pir
zip -qr "$OUT/parse_seed_corpus.zip" corpus -i '*.pir'
