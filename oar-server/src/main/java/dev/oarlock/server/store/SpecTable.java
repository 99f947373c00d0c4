package dev.oarlock.server.store;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.oarlock.core.data.Inputs;
import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.job.JobTypes;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.text.Absence;
import dev.oarlock.server.request.JobProgram;
import dev.oarlock.server.state.Dependency;
import dev.oarlock.server.state.JobDemand;
import dev.oarlock.server.state.Spec;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jdbi.v3.core.Handle;

/** Specs, which are written once. */
final class SpecTable {
    private static final TypeReference<Map<String, String>> VARIABLES = new TypeReference<>() {};
    private static final TypeReference<Inputs> INPUTS = new TypeReference<>() {};
    private static final String INSERT = Sql.insert(
            "spec",
            "id, user_name, name, project, queue_name, first_job_id, array_size, array_cap, properties, reserved_for,"
                    + " interactive, command, directory, stdout, stderr, checkpoint_seconds, checkpoint_signal,"
                    + " notification, inputs");
    private static final String INSERT_PRIVATE =
            Sql.insert("spec_private", "spec_id, command_line, variables, submission_key");
    private static final String INSERT_REQUEST =
            Sql.insert("spec_request", "spec_id, alternative, request, planned_request, walltime");
    private static final String INSERT_TYPE = Sql.insert("spec_type", "spec_id, place, type");
    private static final String INSERT_DEPENDENCY =
            Sql.insert("spec_dependency", "spec_id, place, parent_id, whole_array, needs_success");

    private SpecTable() {}

    static void insert(Handle handle, Collection<Spec> specs) {
        List<List<?>> requests = new ArrayList<>();
        List<List<?>> types = new ArrayList<>();
        List<List<?>> dependencies = new ArrayList<>();
        for (Spec spec : specs) {
            JobDemand demand = spec.demand();
            for (int at = 0; at < demand.alternatives().size(); at++) {
                Request request = demand.alternatives().get(at);
                requests.add(List.of(
                        spec.id(), at, request.text(), demand.planned().get(at).text(), request.walltime()));
            }
            for (int at = 0; at < demand.types().texts().size(); at++) {
                types.add(List.of(spec.id(), at, demand.types().texts().get(at)));
            }
            for (int at = 0; at < demand.dependencies().size(); at++) {
                Dependency on = demand.dependencies().get(at);
                dependencies.add(List.of(spec.id(), at, on.parent(), on.wholeArray(), on.needsSuccess()));
            }
        }
        Sql.batch(handle, INSERT, specs, SpecTable::values);
        Sql.batch(
                handle,
                INSERT_PRIVATE,
                specs,
                spec -> Sql.row(
                        spec.id(), spec.commandLine(), Sql.toJson(spec.program().variables()), spec.key()));
        Sql.batch(handle, INSERT_REQUEST, requests);
        Sql.batch(handle, INSERT_TYPE, types);
        Sql.batch(handle, INSERT_DEPENDENCY, dependencies);
    }

    private static List<?> values(Spec spec) {
        JobDemand demand = spec.demand();
        JobProgram program = spec.program();
        return Sql.row(
                spec.id(),
                spec.user(),
                Absence.orEmpty(spec.name()),
                spec.project(),
                demand.queue(),
                spec.firstJob(),
                Absence.orZero(spec.arraySize()),
                Absence.orZero(demand.arrayCap()),
                demand.filter().equals(Filter.ALWAYS) ? "" : demand.filter().text(),
                demand.reservedFor(),
                program.interactive(),
                program.command(),
                program.directory(),
                Absence.orEmpty(program.stdout()),
                Absence.orEmpty(program.stderr()),
                Absence.orZero(program.checkpointSeconds()),
                program.checkpointSignal(),
                Absence.orEmpty(program.notification()),
                program.inputs().any() ? Sql.toJson(program.inputs()) : null);
    }

    /** The rows that belong to one spec. */
    private record Parts(List<Request> requests, List<Request> planned, List<String> types, List<Dependency> parents) {}

    static Map<Long, Spec> read(Handle handle, Collection<Long> ids) {
        Map<Long, Parts> parts = new HashMap<>();
        Function<Long, Parts> of = id -> parts.computeIfAbsent(
                id, unused -> new Parts(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>()));
        // Jobs ask for the same few things, so sharing the trees saves both time and memory.
        Map<String, Request> parsed = new HashMap<>();
        String among = " WHERE spec_id BETWEEN ? AND ? ORDER BY spec_id, ";
        Sql.eachAmong(
                handle,
                "SELECT spec_id, request, planned_request FROM spec_request" + among + "alternative",
                ids,
                row -> {
                    Parts its = of.apply(row.getLong(1));
                    its.requests().add(parsed.computeIfAbsent(row.getString(2), Request::stored));
                    its.planned().add(parsed.computeIfAbsent(row.getString(3), Request::stored));
                });
        Sql.eachAmong(
                handle,
                "SELECT spec_id, type FROM spec_type" + among + "place",
                ids,
                row -> of.apply(row.getLong(1)).types().add(row.getString(2)));
        Sql.eachAmong(
                handle,
                "SELECT spec_id, parent_id, whole_array, needs_success FROM spec_dependency" + among + "place",
                ids,
                row -> of.apply(row.getLong(1))
                        .parents()
                        .add(new Dependency(row.getLong(2), row.getBoolean(3), row.getBoolean(4))));
        Map<Long, Spec> specs = new HashMap<>();
        Sql.eachAmong(
                handle,
                "SELECT * FROM spec s JOIN spec_private p ON p.spec_id = s.id WHERE s.id BETWEEN ? AND ?",
                ids,
                row -> specs.put(row.getLong("id"), spec(row, of.apply(row.getLong("id")))));
        return specs;
    }

    private static Spec spec(ResultSet row, Parts parts) throws SQLException {
        String properties = row.getString("properties");
        JobDemand demand = new JobDemand(
                row.getString("queue_name"),
                parts.requests(),
                properties.isEmpty() ? Filter.ALWAYS : Filter.stored(properties),
                parts.planned(),
                new JobTypes(parts.types()),
                parts.parents(),
                row.getInt("array_cap"),
                row.getObject("reserved_for", Long.class));
        String inputs = row.getString("inputs");
        JobProgram program = new JobProgram(
                row.getBoolean("interactive"),
                row.getString("command"),
                row.getString("directory"),
                row.getString("stdout"),
                row.getString("stderr"),
                Sql.fromJson(row.getString("variables"), VARIABLES),
                row.getLong("checkpoint_seconds"),
                row.getInt("checkpoint_signal"),
                row.getString("notification"),
                inputs == null ? Inputs.NONE : Sql.fromJson(inputs, INPUTS));
        return new Spec(
                row.getLong("id"),
                row.getString("user_name"),
                row.getString("name"),
                row.getString("project"),
                demand,
                program,
                row.getLong("first_job_id"),
                row.getInt("array_size"),
                row.getString("command_line"),
                row.getString("submission_key"));
    }
}
