package dev.oarlock.agent.hardware;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;

/**
 * What a job can be given: a whole card, or one MIG instance of it.
 *
 * @param card the UUID of the card, which is also the device's own unless it is a MIG instance
 * @param bus the card's PCI address, as in {@code 0000:3b:00.0}
 * @param memoryMb 0 if unknown
 * @param files what a job must open to use it; empty if unknown
 */
@RecordBuilder
public record GpuDevice(String uuid, String card, String bus, String model, long memoryMb, List<DeviceFile> files)
        implements GpuDeviceBuilder.With {

    public GpuDevice {
        files = List.copyOf(files);
    }

    public boolean isMig() {
        return !uuid.equals(card);
    }
}
