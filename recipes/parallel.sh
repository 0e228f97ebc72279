#!/usr/bin/env bash
# Splits one seed's cases over GNU parallel's job slots, and merges what the shards found.
# For other machines, put `--sshloginfile FILE` in $PARALLEL, with OUT on a disk that all share.
set -euo pipefail

usage="usage: $0 OUT SEED SHARDS [FUZZ_FLAGS...]"
out=${1:?$usage} seed=${2:?$usage} shards=${3:?$usage}
shift 3
proofload=${PROOFLOAD:-proofload}

status=0
seq "$shards" | parallel --quote "$proofload" fuzz --jobs 1 --seed "$seed" --shard "{}/$shards" \
    --out "$out/shard-{}" "$@" >/dev/null || status=1
"$proofload" report "$out"/shard-* --html "$out/report.html"
exit "$status"
