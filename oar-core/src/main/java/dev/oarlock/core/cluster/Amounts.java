package dev.oarlock.core.cluster;

/** A total of cores, GPUs and memory, wherever they are. */
public record Amounts(long cores, long gpuThousandths, long memoryMb) {
    public static final Amounts NONE = new Amounts(0, 0, 0);

    public Amounts plus(Amounts other) {
        return new Amounts(cores + other.cores, gpuThousandths + other.gpuThousandths, memoryMb + other.memoryMb);
    }

    public Amounts min(Amounts other) {
        return new Amounts(
                Math.min(cores, other.cores),
                Math.min(gpuThousandths, other.gpuThousandths),
                Math.min(memoryMb, other.memoryMb));
    }

    public Amounts times(long factor) {
        return new Amounts(cores * factor, gpuThousandths * factor, memoryMb * factor);
    }

    public double gpus() {
        return (double) gpuThousandths / Pool.WHOLE_GPU;
    }

    /** One number to compare sizes by, in which a GPU counts for 16 cores. */
    public double coreEquivalents() {
        return (double) (cores * Pool.WHOLE_GPU + 16 * gpuThousandths) / Pool.WHOLE_GPU;
    }
}
