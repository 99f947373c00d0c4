package dev.oarlock.server.importing;

import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.server.decision.Transaction;
import dev.oarlock.server.state.Drain;
import dev.oarlock.server.state.IdCounters;
import dev.oarlock.server.state.NodeRow;
import dev.oarlock.server.state.PoolRow;
import dev.oarlock.server.state.Run;
import dev.oarlock.server.state.SiteEvent;
import dev.oarlock.server.store.oar.OarRow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makes nodes of OAR's hosts, and then tells what a job's resources come to. Nodes that exist are left as they are. */
final class NodeImport {
    private final ImportReport report;
    private final Map<Long, ImportedCore> cores = new HashMap<>();

    /** Where one of OAR's resources went. It stands for one part in {@code sharers} of its GPU, if it has one. */
    private record ImportedCore(
            PoolRow socket, int place, @Nullable PoolRow gpu, int sharers) {}

    NodeImport(ImportReport report) {
        this.report = report;
    }

    /** The logs are the changes of state of OAR's resources, by resource and oldest first. */
    void add(Transaction tx, List<OarHost> hosts, Map<Long, List<OarRow>> logs) {
        // Every id of OAR's is set aside first, so that a core that needs a new one takes none of them.
        long usedResources = tx.state().counters().last(IdCounters.Kind.RESOURCE);
        long usedCpus = tx.state().counters().last(IdCounters.Kind.CPU);
        List<OarRow> all = hosts.stream().flatMap(host -> host.cores().stream()).toList();
        raise(
                tx,
                IdCounters.Kind.RESOURCE,
                all.stream().mapToLong(core -> core.number("resource_id")).max().orElse(0));
        raise(
                tx,
                IdCounters.Kind.CPU,
                all.stream().mapToLong(core -> core.number("cpu")).max().orElse(0));
        Numbers numbers = new Numbers(usedResources, usedCpus, new HashSet<>());
        for (OarHost host : hosts) {
            if (host.name().matches("[\\w.-]{1,100}")) {
                add(tx, host, numbers, logs.getOrDefault(host.cores().get(0).number("resource_id"), List.of()));
            } else {
                report.omit(
                        "host", Excerpt.of(host.name()), "a node cannot have this name, so its cores count for no job");
            }
        }
    }

    static void raise(Transaction tx, IdCounters.Kind kind, long last) {
        tx.nextIds(kind, Math.max(0, last - tx.state().counters().last(kind)));
    }

    /** The ids that this cluster had given out before, and the numbers of sockets that the import has kept. */
    private record Numbers(long usedResources, long usedCpus, Set<Long> keptCpus) {}

    private void add(Transaction tx, OarHost host, Numbers numbers, List<OarRow> log) {
        Optional<NodeRow> known = tx.nodes().everNamed(host.name());
        int id = known.map(NodeRow::id).orElseGet(() -> (int) tx.nextId(IdCounters.Kind.NODE));
        NodeRow described = new NodeRow(id, host.hardware(), false, List.of(), Map.of(), host.status(tx.now()));
        List<PoolRow> sockets = new ArrayList<>();
        Map<String, PoolRow> gpus = new HashMap<>();
        int onHost = 0;
        for (Pool pool : Pool.of(described.planned(0), 0)) {
            if (pool.kind() == Pool.Kind.CORES) {
                sockets.add(socket(tx, host, pool, onHost, numbers, known.isPresent()));
                onHost += (int) pool.capacity();
            } else if (pool.kind() == Pool.Kind.GPU) {
                String uuid = described.hardware().gpus().get(pool.index()).uuid();
                gpus.put(
                        OarHost.gpuOf(host.gpus().get(pool.index()).get(0)),
                        tx.nodes().everPoolsOf(id).stream()
                                .filter(old -> old.name().equals(uuid))
                                .findFirst()
                                .orElseGet(() -> create(tx, pool, uuid, PoolRow.Numbering.NONE, known.isPresent())));
            } else if (known.isEmpty()) {
                create(tx, pool, "", PoolRow.Numbering.NONE, false);
            }
        }
        if (known.isEmpty()) {
            log.forEach(change -> tx.rows()
                    .add(new SiteEvent(
                            tx.nextId(IdCounters.Kind.EVENT),
                            id,
                            change.number("date_start"),
                            "NODE_STATE",
                            change.text("value"),
                            "in OAR")));
            tx.put(described);
            report.count("nodes", 1);
            report.count("resources", host.cores().size());
        }
        for (PoolRow socket : sockets) {
            List<OarRow> rows = host.sockets().get(socket.index());
            for (int place = 0; place < rows.size(); place++) {
                PoolRow gpu = gpus.get(OarHost.gpuOf(rows.get(place)));
                int sharers = gpu == null ? 1 : host.gpus().get(gpu.index()).size();
                cores.put(rows.get(place).number("resource_id"), new ImportedCore(socket, place, gpu, sharers));
            }
        }
    }

    /** A socket that the node's agent does not see is kept as hardware that has gone, for the jobs that ran on it. */
    private PoolRow socket(Transaction tx, OarHost host, Pool pool, int onHost, Numbers numbers, boolean known) {
        List<OarRow> rows = host.sockets().get(pool.index());
        long first = rows.get(0).number("resource_id");
        long cpu = rows.get(0).number("cpu");
        boolean inARow = rows.get(rows.size() - 1).number("resource_id") - first == rows.size() - 1;
        PoolRow socket = tx.nodes().everPoolsOf(pool.node()).stream()
                .filter(old -> old.kind() == Pool.Kind.CORES
                        && old.index() == pool.index()
                        && old.capacity() == pool.capacity()
                        && old.numbering().onHost() == onHost)
                .findFirst()
                .orElseGet(() -> create(
                        tx,
                        pool,
                        "",
                        new PoolRow.Numbering(
                                cpu > numbers.usedCpus() && numbers.keptCpus().add(cpu)
                                        ? cpu
                                        : tx.nextId(IdCounters.Kind.CPU),
                                inARow && first > numbers.usedResources()
                                        ? first
                                        : tx.nextIds(IdCounters.Kind.RESOURCE, rows.size()),
                                onHost),
                        known));
        if (socket.numbering().resource() != first || !inARow) {
            report.omit(
                    "the resource ids of",
                    host.name() + " socket " + pool.index(),
                    inARow ? "this cluster had given them out already" : "a socket's ids must follow one another");
        }
        return socket;
    }

    private static PoolRow create(
            Transaction tx, Pool pool, String name, PoolRow.Numbering numbering, boolean retired) {
        int id = (int) tx.nextId(IdCounters.Kind.POOL);
        PoolRow row = new PoolRow(
                id, pool.kind(), pool.node(), pool.index(), pool.capacity(), name, numbering, Drain.NONE, retired);
        tx.put(row);
        return row;
    }

    long coresAmong(List<Long> resources) {
        return resources.stream().filter(cores::containsKey).count();
    }

    /** The ids are in order. Those that are no core of any node count for nothing. */
    List<Run.Grant> grants(List<Long> resources) {
        List<Run.Grant> grants = new ArrayList<>();
        Map<PoolRow, Double> gpus = new LinkedHashMap<>();
        for (long resource : resources) {
            ImportedCore core = cores.get(resource);
            if (core == null) {
                continue;
            }
            Run.Grant last = grants.isEmpty() ? null : grants.get(grants.size() - 1);
            if (last != null && last.pool() == core.socket().id() && last.firstCore() + last.amount() == core.place()) {
                grants.set(
                        grants.size() - 1,
                        new Run.Grant(last.node(), last.pool(), last.amount() + 1, last.firstCore(), 0));
            } else {
                grants.add(new Run.Grant(core.socket().node(), core.socket().id(), 1, core.place(), 0));
            }
            if (core.gpu() != null) {
                gpus.merge(core.gpu(), (double) Pool.WHOLE_GPU / core.sharers(), Double::sum);
            }
        }
        gpus.forEach((gpu, part) -> grants.add(new Run.Grant(gpu.node(), gpu.id(), Math.round(part), 0, 0)));
        return grants;
    }
}
