package dev.oarlock.server.store;

import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.job.JobTypes;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.request.ArrayIndices;
import dev.oarlock.server.request.Dependency;
import dev.oarlock.server.request.JobPayload;
import dev.oarlock.server.request.JobProgram;
import dev.oarlock.server.state.JobDemand;
import dev.oarlock.server.state.JobDemandBuilder;
import dev.oarlock.server.state.JobSpec;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.mapper.Nested;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Specs, which are written once. A new field of {@link JobProgram} needs only its column. */
final class SpecTable {
    private static final Logger LOG = LoggerFactory.getLogger(SpecTable.class);
    private static final RecordTable<SpecRow> SPECS = RecordTable.of("spec", SpecRow.class)
            .blankForNull("name", "array_size", "array_cap", "stdout", "stderr", "checkpoint_seconds", "notification");
    private static final RecordTable<PrivateRow> PRIVATE = RecordTable.of("spec_private", PrivateRow.class);

    private static final RecordTable<CommandLineRow> COMMAND_LINES =
            RecordTable.of("spec_private", CommandLineRow.class);
    private static final RecordTable<IdRow> ERASED = RecordTable.of("spec_private", IdRow.class);
    private static final RecordTable<FirstJobRow> FIRST_JOBS =
            RecordTable.of("spec_private JOIN spec ON id = spec_id", FirstJobRow.class);
    private static final RecordTable<RequestRow> REQUESTS = RecordTable.of("spec_request", RequestRow.class);
    private static final RecordTable<TypeRow> TYPES = RecordTable.of("spec_type", TypeRow.class);
    private static final RecordTable<DependencyRow> DEPENDENCIES =
            RecordTable.of("spec_dependency", DependencyRow.class);

    private static final Map<String, Request> PARSED = new ConcurrentHashMap<>();
    private static final int MOST_PARSED = 20_000;
    private static final int LONGEST_PARSED = 200;

    record SpecRow(
            long id,
            String userName,
            String project,
            @Nullable String name,
            String queueName,
            long firstJobId,
            @Nullable Integer arraySize,
            @Nullable ArrayIndices arrayIndices,
            @Nullable Integer arrayCap,
            Filter properties,
            @Nullable Long reservedFor,
            @Nested JobProgram program,
            @Nullable Long amends,
            long payloadBytes) {
        static SpecRow of(JobSpec spec) {
            JobDemand demand = spec.demand();
            return new SpecRow(
                    spec.id(),
                    spec.user(),
                    spec.project(),
                    spec.name(),
                    demand.queue(),
                    spec.firstJob(),
                    spec.arraySize(),
                    spec.arrayIndices(),
                    demand.arrayCap(),
                    demand.filter(),
                    demand.reservedFor(),
                    spec.program(),
                    spec.amends(),
                    spec.payloadBytes());
        }

        JobSpec with(JobDemandBuilder lists) {
            JobDemand demand = lists.queue(queueName.intern())
                    .filter(properties)
                    .arrayCap(arrayCap)
                    .reservedFor(reservedFor)
                    .build();
            return new JobSpec(
                    id,
                    userName.intern(),
                    name,
                    project.intern(),
                    demand,
                    program,
                    firstJobId,
                    arraySize,
                    arrayIndices,
                    amends,
                    payloadBytes,
                    false);
        }
    }

    record PrivateRow(long specId, @Nested JobPayload payload) {}

    /** The columns that cannot fail to be read. */
    record PlainRow(String userName, String project, String queueName, long firstJobId, int arraySize) {}

    record IdRow(long specId) {}

    record FirstJobRow(long firstJobId) {}

    record CommandLineRow(String commandLine) {}

    record RequestRow(long specId, int alternative, String request, String plannedRequest, long walltime) {}

    record TypeRow(long specId, int place, String type) {}

    record DependencyRow(long specId, int place, @Nested Dependency dependency) {}

    private SpecTable() {}

    static void insert(SqlWriter out, Collection<JobSpec> specs, Map<Long, JobPayload> payloads) {
        List<RequestRow> requests = new ArrayList<>();
        List<TypeRow> types = new ArrayList<>();
        List<DependencyRow> dependencies = new ArrayList<>();
        for (JobSpec spec : specs) {
            JobDemand demand = spec.demand();
            for (int at = 0; at < demand.alternatives().size(); at++) {
                Request request = demand.alternatives().get(at);
                requests.add(new RequestRow(
                        spec.id(), at, request.text(), demand.planned().get(at).text(), request.walltime()));
            }
            for (int at = 0; at < demand.types().texts().size(); at++) {
                types.add(new TypeRow(spec.id(), at, demand.types().texts().get(at)));
            }
            for (int at = 0; at < demand.dependencies().size(); at++) {
                dependencies.add(
                        new DependencyRow(spec.id(), at, demand.dependencies().get(at)));
            }
        }
        SPECS.insert(out, specs.stream().map(SpecRow::of).toList());
        PRIVATE.insert(
                out,
                payloads.entrySet().stream()
                        .map(entry -> new PrivateRow(entry.getKey(), entry.getValue()))
                        .toList());
        REQUESTS.insert(out, requests);
        TYPES.insert(out, types);
        DEPENDENCIES.insert(out, dependencies);
    }

    static void requireVariables(Handle handle, long id) {
        if (!ERASED.where(handle, "spec_id = ? AND variables_erased", id).isEmpty()) {
            throw Refusal.wrongState(
                    "the variables that this job exported have been erased, as they are some time after a job's end (keep_variables_days); submit it anew");
        }
    }

    /** Refuses one whose variables have been erased. */
    static JobPayload payload(Handle handle, long id) {
        List<PrivateRow> rows = PRIVATE.where(handle, "spec_id = ? AND NOT variables_erased", id);
        if (rows.isEmpty()) {
            requireVariables(handle, id);
        }
        return rows.isEmpty() ? JobPayload.typed("") : rows.get(0).payload();
    }

    /** Without the variables, which can be far longer. */
    static String commandLine(Handle handle, long id) {
        return COMMAND_LINES.where(handle, "spec_id = ?", id).stream()
                .map(CommandLineRow::commandLine)
                .findFirst()
                .orElse("");
    }

    static List<Long> firstJobsWithKey(Handle handle, String user, String key) {
        return FIRST_JOBS.where(handle, "submission_key = ? AND user_name = ?", key, user).stream()
                .map(FirstJobRow::firstJobId)
                .toList();
    }

    /** One that cannot be read gets a stand-in, so that it costs only its own jobs. */
    static Map<Long, JobSpec> read(Handle handle, Set<Long> ids) {
        try {
            return parse(handle, ids);
        } catch (RuntimeException e) {
            if (Database.isOutage(e)) {
                throw e;
            }
            List<Long> sorted = ids.stream().sorted().toList();
            if (sorted.size() == 1) {
                LOG.error("Spec {} cannot be read, so its jobs will not start", sorted.get(0), e);
                return Map.of(sorted.get(0), standIn(handle, sorted.get(0)));
            }
            Map<Long, JobSpec> specs = new HashMap<>(read(handle, Set.copyOf(sorted.subList(0, sorted.size() / 2))));
            specs.putAll(read(handle, Set.copyOf(sorted.subList(sorted.size() / 2, sorted.size()))));
            return specs;
        }
    }

    private static JobSpec standIn(Handle handle, long id) {
        PlainRow row = RecordTable.of("spec", PlainRow.class)
                .where(handle, "id = ?", id)
                .get(0);
        // A run names its alternative by its place.
        List<Request> requests = Collections.nCopies(
                Math.max(1, REQUESTS.where(handle, "spec_id = ?", id).size()),
                Request.stored("/core=1").withWalltime(1));
        JobDemand demand = new JobDemand(
                row.queueName(), requests, Filter.ALWAYS, requests, new JobTypes(List.of()), List.of(), null, null);
        return new JobSpec(
                id,
                row.userName(),
                null,
                row.project(),
                demand,
                JobProgram.of("", "/").build(),
                row.firstJobId(),
                row.arraySize(),
                null,
                null,
                0,
                true);
    }

    /** Jobs ask for the same few things, so sharing the trees saves memory, and the time to parse and to compare them. */
    private static Request parsed(String text) {
        if (PARSED.size() > MOST_PARSED) {
            PARSED.clear();
        }
        return text.length() > LONGEST_PARSED ? Request.stored(text) : PARSED.computeIfAbsent(text, Request::stored);
    }

    private static Map<Long, JobSpec> parse(Handle handle, Set<Long> ids) {
        Map<Long, List<RequestRow>> requests = REQUESTS.byId(handle, "spec_id", ids, "spec_id, alternative");
        Map<Long, List<TypeRow>> types = TYPES.byId(handle, "spec_id", ids, "spec_id, place");
        Map<Long, List<DependencyRow>> dependencies = DEPENDENCIES.byId(handle, "spec_id", ids, "spec_id, place");
        Function<String, Request> parse = SpecTable::parsed;
        Map<Long, JobSpec> specs = new HashMap<>();
        SPECS.byId(handle, ids)
                .forEach((id, row) -> specs.put(
                        id,
                        row.with(JobDemandBuilder.builder()
                                .alternatives(list(requests, id, parse.compose(RequestRow::request)))
                                .planned(list(requests, id, parse.compose(RequestRow::plannedRequest)))
                                .types(new JobTypes(list(types, id, TypeRow::type)))
                                .dependencies(list(dependencies, id, DependencyRow::dependency)))));
        return specs;
    }

    private static <R, T> List<T> list(Map<Long, List<R>> rows, long spec, Function<R, T> item) {
        return rows.getOrDefault(spec, List.of()).stream().map(item).toList();
    }
}
