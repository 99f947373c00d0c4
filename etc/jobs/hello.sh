#!/bin/sh
# One GPU, and what the job knows about it:  oarsub -S ./hello.sh
#OAR -n hello
#OAR -l gpu=1,walltime=5m

echo "job $OAR_JOB_ID has GPU $CUDA_VISIBLE_DEVICES and $(wc -l <"$OAR_NODEFILE") cores on $(oarprint host)"
sleep 2
