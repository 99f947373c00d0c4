#!/bin/sh
# A sweep on quarters of a GPU, one job for each learning rate:  oarsub -S ./train.sh
#OAR -n train
#OAR -l gpu=0.25,walltime=5m
#OAR --array-param-file rates.txt

# Fits y = 3x + 1 by gradient descent, and prints the loss that is left.
awk -v rate="$1" 'BEGIN {
  for (step = 0; step < 100; step++) {
    dw = db = loss = 0
    for (x = 0; x < 1; x += 1 / 512) {
      error = w * x + b - (3 * x + 1)
      dw += error * x / 256; db += error / 256; loss += error * error / 512
    }
    w -= rate * dw; b -= rate * db
  }
  printf "loss %.9f with rate %s\n", loss, rate
}' | tee "loss.$OAR_ARRAY_ID.$OAR_ARRAY_INDEX"
