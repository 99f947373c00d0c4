#!/bin/sh
# Picks the winner of the sweep whose array id is ID:  oarsub --after-ok ID -S './best.sh ID'
#OAR -n best
#OAR -l core=1,walltime=1m

echo "the best of the sweep: $(sort -k 2,2g "loss.$1".* | head -n 1)"
