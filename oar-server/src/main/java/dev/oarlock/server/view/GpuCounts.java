package dev.oarlock.server.view;

import dev.oarlock.core.cluster.Pool;
import java.math.BigDecimal;

/** GPUs are counted in thousandths, and shown as people write them. */
public final class GpuCounts {
    private GpuCounts() {}

    /** Such as 2 or 0.25. */
    public static Number of(long thousandths) {
        if (thousandths % Pool.WHOLE_GPU == 0) {
            return (int) (thousandths / Pool.WHOLE_GPU);
        }
        return BigDecimal.valueOf(thousandths, 3).stripTrailingZeros();
    }
}
