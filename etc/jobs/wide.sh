#!/bin/sh
# Every GPU of two hosts. The script runs once, on the first of them:  oarsub -S ./wide.sh
#OAR -n wide
#OAR -l host=2/gpu=4,walltime=10m
#OAR -p gpu_model='A100'

uniq -c "$OAR_NODEFILE" | awk '{ print $2 " gives " $1 " cores" }'
