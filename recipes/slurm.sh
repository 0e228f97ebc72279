#!/usr/bin/env bash
# One shard for each task of an array job. A task that is requeued carries on where it stopped.
#
#   sbatch --wait recipes/slurm.sh; proofload report campaign-*/shard-*
#
#SBATCH --job-name=proofload
#SBATCH --array=1-64
#SBATCH --cpus-per-task=4
#SBATCH --mem-per-cpu=1G
#SBATCH --time=01:10:00
set -euo pipefail

exec proofload fuzz --time 1h --jobs "$SLURM_CPUS_PER_TASK" --seed "$SLURM_ARRAY_JOB_ID" \
    --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" \
    --out "campaign-$SLURM_ARRAY_JOB_ID/shard-$SLURM_ARRAY_TASK_ID"
