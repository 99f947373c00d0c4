package dev.oarlock.agent.hardware;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Map;

/**
 * A physical GPU.
 *
 * @param devices the card itself, or its MIG instances, of which there may be none
 * @param links how well it is connected to other cards, by UUID; empty if unknown
 */
@RecordBuilder
record GpuCard(String uuid, String bus, List<GpuDevice> devices, Map<String, Integer> links)
        implements GpuCardBuilder.With {}
