package dev.oarlock.server.state;

import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.cluster.Pool;
import io.soabase.recordbuilder.core.RecordBuilder;
import org.jdbi.v3.core.mapper.Nested;
import org.jdbi.v3.core.mapper.reflect.ColumnName;

/**
 * A stored pool: the cores of a socket, a node's memory, a GPU or licence tokens.
 *
 * @param node {@link Nodes#TOKEN_HOLDER} for tokens
 * @param name a GPU's UUID, or what requests call the tokens; otherwise empty
 * @param numbering for a socket; otherwise all 0
 * @param retired the hardware is gone, and the row is kept for the history of jobs
 */
@RecordBuilder
public record PoolRow(
        int id,
        Pool.Kind kind,
        @ColumnName("node_id") int node,
        @ColumnName("place") int index,
        long capacity,
        String name,
        @Nested Numbering numbering,
        @Nested Drain drain,
        boolean retired)
        implements PoolRowBuilder.With {
    /**
     * The numbers of a socket and of its first core. Those of its other cores follow.
     *
     * @param cpu OAR's {@code cpu}, unique in the cluster
     * @param resource OAR's {@code resource_id}, unique in the cluster
     * @param onHost the core's place on its host, from 0
     */
    public record Numbering(
            @ColumnName("cpu_id") long cpu,
            @ColumnName("first_resource_id") long resource,
            @ColumnName("first_core") int onHost) {
        public static final Numbering NONE = new Numbering(0, 0, 0);
    }

    public Pool planned() {
        return new Pool(id, kind, node, index, capacity, drain.isOn(), kind == Pool.Kind.TOKENS ? name : "");
    }

    /** A core of this socket, by its place on it. */
    public RunSpec.BoundCore core(int place) {
        return new RunSpec.BoundCore(numbering.onHost() + place, numbering.resource() + place, numbering.cpu());
    }

    public PoolRow present(int newIndex, long newCapacity) {
        return with().index(newIndex).capacity(newCapacity).retired(false).build();
    }
}
