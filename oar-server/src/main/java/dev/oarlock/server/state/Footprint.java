package dev.oarlock.server.state;

import dev.oarlock.core.agent.SlurmJob;
import dev.oarlock.core.data.Input;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.text.Absence;
import dev.oarlock.server.request.JobProgram;
import java.util.Arrays;

/**
 * What unfinished jobs cost the server.
 *
 * @param heapBytes an estimate, from what the parts were measured to take
 * @param payloadBytes in the database
 */
public record Footprint(long jobs, long heapBytes, long payloadBytes) {
    public static final Footprint NONE = new Footprint(0, 0, 0);
    private static final long JOB_BYTES = 700;
    private static final long SPEC_BYTES = 600;
    /** A parsed request against its text, and a path or a dependency against its length. */
    private static final long TREE_FACTOR = 8;

    private static final long ITEM_BYTES = 100;

    /** Of so many jobs with so many bytes of parameters in all, without their spec. */
    public static Footprint ofJobs(long count, long parameters) {
        return new Footprint(count, count * JOB_BYTES + parameters, 0);
    }

    static Footprint of(JobRecord job) {
        return ofJobs(1, bytesOf(job.member().parameters()));
    }

    public static Footprint of(JobSpec spec) {
        JobProgram program = spec.program();
        JobDemand demand = spec.demand();
        long bytes = SPEC_BYTES + ITEM_BYTES * demand.dependencies().size();
        for (String text : Arrays.asList(
                spec.name(),
                program.command(),
                program.directory(),
                program.stdout(),
                program.stderr(),
                program.notification())) {
            bytes += bytesOf(Absence.orEmpty(text));
        }
        SlurmJob slurm = program.slurm();
        if (slurm != null) {
            bytes += bytesOf(Absence.orEmpty(slurm.comment()));
            for (String value : slurm.variables().values()) {
                bytes += ITEM_BYTES + bytesOf(value);
            }
        }
        for (Request request : demand.planned()) {
            bytes += TREE_FACTOR * request.text().length();
        }
        for (String text : demand.types().texts()) {
            bytes += ITEM_BYTES + text.length();
        }
        for (Input input : program.inputs().common()) {
            bytes += ITEM_BYTES + input.path().length();
        }
        for (String path : program.inputs().shards()) {
            bytes += ITEM_BYTES + bytesOf(path);
        }
        bytes += spec.arrayIndices() == null
                ? 0
                : ITEM_BYTES * spec.arrayIndices().ranges().size();
        return new Footprint(0, bytes, spec.payloadBytes());
    }

    public Footprint plus(Footprint other) {
        return new Footprint(jobs + other.jobs, heapBytes + other.heapBytes, payloadBytes + other.payloadBytes);
    }

    Footprint minus(Footprint other) {
        return new Footprint(jobs - other.jobs, heapBytes - other.heapBytes, payloadBytes - other.payloadBytes);
    }

    /** The JVM keeps a text in one byte for each character, unless one of them needs two. */
    public static long bytesOf(String text) {
        for (int at = 0; at < text.length(); at++) {
            if (text.charAt(at) > 0xff) {
                return 2L * text.length();
            }
        }
        return text.length();
    }
}
