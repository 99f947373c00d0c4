package dev.oarlock.server.store;

import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.job.JobTypes;
import dev.oarlock.core.request.Request;
import dev.oarlock.server.request.JobProgram;
import dev.oarlock.server.state.Dependency;
import dev.oarlock.server.state.JobDemand;
import dev.oarlock.server.state.JobDemandBuilder;
import dev.oarlock.server.state.JobSpec;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.mapper.Nested;
import org.jspecify.annotations.Nullable;

/** Specs, which are written once. A new field of {@link JobProgram} needs only its column. */
final class SpecTable {
    private static final RecordTable<SpecRow> SPECS = RecordTable.of("spec", SpecRow.class)
            .without("command_line", "variables", "submission_key")
            .blankForNull("name", "array_size", "array_cap", "stdout", "stderr", "checkpoint_seconds", "notification");
    private static final RecordTable<PrivateRow> PRIVATE = RecordTable.of("spec_private", PrivateRow.class);
    private static final RecordTable<SpecRow> WHOLE =
            RecordTable.of("spec JOIN spec_private ON spec_id = id", SpecRow.class);
    private static final RecordTable<RequestRow> REQUESTS = RecordTable.of("spec_request", RequestRow.class);
    private static final RecordTable<TypeRow> TYPES = RecordTable.of("spec_type", TypeRow.class);
    private static final RecordTable<DependencyRow> DEPENDENCIES =
            RecordTable.of("spec_dependency", DependencyRow.class);

    record SpecRow(
            long id,
            String userName,
            String project,
            @Nullable String name,
            String queueName,
            long firstJobId,
            @Nullable Integer arraySize,
            @Nullable Integer arrayCap,
            Filter properties,
            @Nullable Long reservedFor,
            @Nested JobProgram program,
            String commandLine,
            @Nullable String submissionKey) {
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
                    demand.arrayCap(),
                    demand.filter(),
                    demand.reservedFor(),
                    spec.program(),
                    spec.commandLine(),
                    spec.key());
        }

        JobSpec with(JobDemandBuilder lists) {
            JobDemand demand = lists.queue(queueName)
                    .filter(properties)
                    .arrayCap(arrayCap)
                    .reservedFor(reservedFor)
                    .build();
            return new JobSpec(
                    id, userName, name, project, demand, program, firstJobId, arraySize, commandLine, submissionKey);
        }
    }

    record PrivateRow(
            long specId,
            String commandLine,
            Map<String, String> variables,
            @Nullable String submissionKey) {}

    record RequestRow(long specId, int alternative, String request, String plannedRequest, long walltime) {}

    record TypeRow(long specId, int place, String type) {}

    record DependencyRow(long specId, int place, @Nested Dependency dependency) {}

    private SpecTable() {}

    static void insert(Handle handle, Collection<JobSpec> specs) {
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
        SPECS.insert(handle, specs.stream().map(SpecRow::of).toList());
        PRIVATE.insert(
                handle,
                specs.stream()
                        .map(spec -> new PrivateRow(
                                spec.id(), spec.commandLine(), spec.program().variables(), spec.key()))
                        .toList());
        REQUESTS.insert(handle, requests);
        TYPES.insert(handle, types);
        DEPENDENCIES.insert(handle, dependencies);
    }

    static Map<Long, JobSpec> read(Handle handle, Set<Long> ids) {
        Map<Long, List<RequestRow>> requests = REQUESTS.byId(handle, "spec_id", ids, "spec_id, alternative");
        Map<Long, List<TypeRow>> types = TYPES.byId(handle, "spec_id", ids, "spec_id, place");
        Map<Long, List<DependencyRow>> dependencies = DEPENDENCIES.byId(handle, "spec_id", ids, "spec_id, place");
        // Jobs ask for the same few things, so sharing the trees saves both time and memory.
        Map<String, Request> parsed = new HashMap<>();
        Function<String, Request> parse = text -> parsed.computeIfAbsent(text, Request::stored);
        Map<Long, JobSpec> specs = new HashMap<>();
        WHOLE.byId(handle, ids)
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
