package dev.oarlock.core.plan.explain;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.shape.Fit;
import dev.oarlock.core.shape.Preference;
import dev.oarlock.core.shape.Room;
import dev.oarlock.core.shape.Shape;

/** What a request takes of the empty cluster: about the least, or for BEST all that it can get. */
public record RequestSize(Amounts amounts, int hosts) {
    public static RequestSize of(Shape shape, Cluster cluster) {
        Fit fit = shape.fit(cluster, Room.empty(cluster.existing(), false), Preference.ANY);
        if (fit == null) {
            return new RequestSize(shape.size(), 0);
        }
        long hosts =
                fit.hosts().stream().filter(host -> cluster.host(host).isNode()).count();
        return new RequestSize(shape.isElastic() ? fit.amounts() : shape.size(), (int) hosts);
    }
}
