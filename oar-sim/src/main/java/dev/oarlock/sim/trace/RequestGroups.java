package dev.oarlock.sim.trace;

import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.filter.Term;
import dev.oarlock.core.request.Count;
import dev.oarlock.core.request.Group;
import dev.oarlock.core.request.Level;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds the parts of an Oarlock resource request from the amounts in other schedulers' logs. */
final class RequestGroups {
    private RequestGroups() {}

    /** So much on each of some hosts. With a memory of 0, memory follows the cores. */
    static Group onHosts(int hosts, int cores, long memoryMb, @Nullable Count gpus) {
        Level host = new Level(Level.HOST, Count.of(hosts));
        return gpus == null
                ? new Group(Filter.ALWAYS, List.of(host, new Level(Level.CORE, Count.of(cores))), 0, memoryMb)
                : new Group(Filter.ALWAYS, List.of(host, new Level(Level.GPU, gpus)), cores, memoryMb);
    }

    static Filter oneOf(String property, Collection<String> values) {
        return new Filter.In(
                new Term.Name(property),
                values.stream().distinct().sorted().<Term>map(Term.Text::new).toList());
    }
}
