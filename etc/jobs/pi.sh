#!/bin/sh
# Best effort: runs on idle cores, and is submitted again if another job needs them:  oarsub -S ./pi.sh
#OAR -n pi
#OAR -l host=1/core=2,mem=1G,walltime=5m
#OAR -t besteffort
#OAR -t idempotent
#OAR -p gpu_count=0

awk 'BEGIN { n = 1000000; for (i = 0.5; i < n; i++) sum += 4 / (1 + (i / n) ^ 2); printf "pi is %.10f\n", sum / n }'
