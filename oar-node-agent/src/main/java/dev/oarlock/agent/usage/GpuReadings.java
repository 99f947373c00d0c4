package dev.oarlock.agent.usage;

import dev.oarlock.agent.hardware.GpuDevice;
import dev.oarlock.agent.hardware.Machine;
import dev.oarlock.agent.hardware.NvidiaSmi;
import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.agent.UsageReport.GpuLoad;
import dev.oarlock.core.agent.UsageReport.GpuUse;
import dev.oarlock.core.cluster.Pool;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One sample of the GPUs' load, memory and power, attributed to the runs that hold them. The driver gives load and
 * power for a whole card only, so runs that share one are told apart by their processes. Where that leaves a doubt the
 * load is unknown, never 0, since a job may be ended for it.
 */
final class GpuReadings {
    static final GpuReadings NONE = new GpuReadings(List.of(), List.of(), null, List.of());

    /** A run's hold on one device. */
    record Holding(UUID run, GpuDevice device, double share, Set<Long> pids) {}

    private record GpuProcess(
            String card, long pid, @Nullable Long memoryMb) {
        static GpuProcess of(List<String> row) {
            return new GpuProcess(row.get(0), Objects.requireNonNullElse(whole(row.get(1)), 0L), whole(row.get(2)));
        }
    }

    private final List<GpuDevice> devices;
    private final List<Holding> claims;
    private final Map<String, GpuLoad> cards = new HashMap<>();
    private final @Nullable List<GpuProcess> contexts;

    private GpuReadings(
            List<GpuDevice> devices,
            List<List<String>> cardRows,
            @Nullable List<GpuProcess> contexts,
            List<Holding> claims) {
        this.devices = devices;
        this.claims = claims;
        this.contexts = contexts;
        for (List<String> row : cardRows) {
            Double percent = decimal(row.get(1));
            cards.put(
                    row.get(0),
                    new GpuLoad(
                            row.get(0),
                            percent == null ? null : percent / 100,
                            whole(row.get(2)),
                            decimal(row.get(3))));
        }
    }

    static GpuReadings take(NvidiaSmi smi, Machine machine, Collection<MeteredRun> runs) {
        if (machine.gpus().isEmpty()) {
            return NONE;
        }
        NvidiaSmi.SmiAnswer cards = smi.cards(List.of("utilization.gpu", "memory.used", "power.draw"), machine.cards());
        List<Holding> held = claims(machine, runs, run -> Set.of());
        if (held.stream().noneMatch(claim -> isShared(claim.device(), held))) {
            return new GpuReadings(machine.gpus(), cards.rows(), null, held);
        }

        NvidiaSmi.SmiAnswer processes = smi.processes();
        List<GpuProcess> contexts = processes.failure().isPresent()
                ? null
                : processes.rows().stream().map(GpuProcess::of).toList();
        return new GpuReadings(
                machine.gpus(), cards.rows(), contexts, claims(machine, runs, run -> Set.copyOf(run.pids())));
    }

    /** Each device that answered. A MIG instance has no load of its own to show, and its part of the card's power. */
    List<GpuLoad> loads() {
        List<GpuLoad> loads = new ArrayList<>();
        for (GpuDevice device : devices) {
            GpuLoad card = cards.get(device.card());
            if (card != null) {
                loads.add(device.isMig() ? new GpuLoad(device.uuid(), null, null, watts(device, 1)) : card);
            }
        }
        return loads;
    }

    /** What a run did with one of its devices, if this look holds for so many seconds. */
    GpuUse use(UUID run, String uuid, double seconds) {
        for (Holding claim : claims) {
            GpuLoad card = cards.get(claim.device().card());
            if (card != null && claim.run().equals(run) && claim.device().uuid().equals(uuid)) {
                boolean shared = isShared(claim.device(), claims);
                Double busy = shared ? sharedBusy(claim, card) : card.busy();
                double measured = busy == null ? 0 : claim.share() * seconds;
                Double watts = watts(
                        claim.device(),
                        claim.share()
                                / Math.max(1, shares(other -> other.device().equals(claim.device()))));
                return new GpuUse(
                        measured,
                        busy == null ? 0 : busy * seconds,
                        busy != null && busy == 0 ? measured : 0,
                        shared ? sharedMemoryMb(claim) : card.memoryMb(),
                        watts == null ? null : watts * seconds);
            }
        }
        return GpuUse.NONE;
    }

    private @Nullable Double sharedBusy(Holding claim, GpuLoad card) {
        Double busy = claim.device().isMig() ? null : card.busy();
        if (busy != null && busy == 0) {
            return busy;
        }
        if (contextsOf(claim).isEmpty()) {
            return allContextsHaveOwners(claim.device().card()) ? 0.0 : null;
        }
        double active = shares(other ->
                other.device().equals(claim.device()) && !contextsOf(other).isEmpty());
        return busy == null ? null : busy * claim.share() / active;
    }

    /** The driver does not say which of a run's MIG instances of one card a process is on, so they get equal parts. */
    private @Nullable Long sharedMemoryMb(Holding claim) {
        List<GpuProcess> own = contextsOf(claim);
        if (own.isEmpty()
                ? !allContextsHaveOwners(claim.device().card())
                : own.get(0).memoryMb() == null) {
            return null;
        }
        long parts = claims.stream()
                .filter(other -> other.run().equals(claim.run())
                        && other.device().card().equals(claim.device().card()))
                .count();
        return own.stream()
                        .mapToLong(context -> Objects.requireNonNullElse(context.memoryMb(), 0L))
                        .sum()
                / parts;
    }

    private List<GpuProcess> contextsOf(Holding claim) {
        return contexts == null
                ? List.of()
                : contexts.stream()
                        .filter(context -> context.card().equals(claim.device().card())
                                && claim.pids().contains(context.pid()))
                        .toList();
    }

    /**
     * A process of no run may compute for one: an MPS server, or one seen from another pid namespace. And a driver may
     * hide processes, which shows as a card with load and none.
     */
    private boolean allContextsHaveOwners(String card) {
        if (contexts == null) {
            return false;
        }
        List<GpuProcess> onCard =
                contexts.stream().filter(context -> context.card().equals(card)).toList();
        Double busy = Objects.requireNonNull(cards.get(card)).busy();
        if (onCard.isEmpty()) {
            return busy == null || busy == 0;
        }
        return onCard.stream()
                .allMatch(context ->
                        claims.stream().anyMatch(claim -> claim.pids().contains(context.pid())));
    }

    private double shares(Predicate<Holding> which) {
        return claims.stream().filter(which).mapToDouble(Holding::share).sum();
    }

    /** The instances of a card divide its power by their memory. */
    private @Nullable Double watts(GpuDevice device, double part) {
        Double whole = Objects.requireNonNull(cards.get(device.card())).watts();
        double memory = devices.stream()
                .filter(other -> other.card().equals(device.card()))
                .mapToDouble(other -> Math.max(1, other.memoryMb()))
                .sum();
        return whole == null ? null : whole * part * Math.max(1, device.memoryMb()) / memory;
    }

    private static boolean isShared(GpuDevice device, List<Holding> claims) {
        return device.isMig()
                || claims.stream()
                                .filter(claim -> claim.device().equals(device))
                                .count()
                        > 1;
    }

    private static List<Holding> claims(
            Machine machine, Collection<MeteredRun> runs, Function<MeteredRun, Set<Long>> pids) {
        List<Holding> claims = new ArrayList<>();
        for (MeteredRun run : runs) {
            List<RunSpec.BoundGpu> held = run.spec().host(run.node()).gpus();
            Set<Long> own = held.isEmpty() ? Set.of() : pids.apply(run);
            for (RunSpec.BoundGpu gpu : held) {
                machine.gpus().stream()
                        .filter(device -> device.uuid().equals(gpu.uuid()))
                        .forEach(device -> claims.add(new Holding(
                                run.spec().run(), device, gpu.thousandths() / (double) Pool.WHOLE_GPU, own)));
            }
        }
        return claims;
    }

    private static @Nullable Double decimal(String cell) {
        OptionalDouble number = NvidiaSmi.number(cell);
        return number.isPresent() ? number.getAsDouble() : null;
    }

    private static @Nullable Long whole(String cell) {
        Double number = decimal(cell);
        return number == null ? null : number.longValue();
    }
}
