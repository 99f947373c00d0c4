package dev.oarlock.core.replay;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.text.Refusal;

/**
 * Watts for each core and each GPU, when free and when allocated. A share of a GPU draws its share of the difference.
 *
 * @param emptyNode the part of its idle power that a node with no job draws: 1 if it stays on, 0 if it is switched off
 */
public record PowerModel(double coreIdle, double coreBusy, double gpuIdle, double gpuBusy, double emptyNode) {
    public static final PowerModel DEFAULT = new PowerModel(3, 10, 50, 300, 1);

    public PowerModel {
        if (!(coreIdle >= 0
                && coreBusy >= coreIdle
                && gpuIdle >= 0
                && gpuBusy >= gpuIdle
                && emptyNode >= 0
                && emptyNode <= 1)) {
            throw Refusal.malformed(
                    "busy power cannot be below idle power, nor idle power below 0, and an empty node draws from 0 to 1 of its idle power");
        }
    }

    double watts(Amounts capacity, long cores, double gpus) {
        double idle = capacity.cores() * coreIdle + capacity.gpus() * gpuIdle;
        return cores == 0 && gpus == 0
                ? idle * emptyNode
                : idle + cores * (coreBusy - coreIdle) + gpus * (gpuBusy - gpuIdle);
    }
}
