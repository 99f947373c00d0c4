package dev.oarlock.core.cluster;

/** A total of cores, GPUs and memory, wherever they are. */
public record Amounts(long cores, long gpuThousandths, long memoryMb) {
    public static final Amounts NONE = new Amounts(0, 0, 0);

    public Amounts plus(Amounts other) {
        return new Amounts(cores + other.cores, gpuThousandths + other.gpuThousandths, memoryMb + other.memoryMb);
    }

    public Amounts times(long factor) {
        return new Amounts(cores * factor, gpuThousandths * factor, memoryMb * factor);
    }

    public double gpus() {
        return (double) gpuThousandths / Pool.WHOLE_GPU;
    }
}
