package dev.oarlock.core.shape;

import dev.oarlock.core.cluster.Node;
import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.filter.Term;
import dev.oarlock.core.text.Spelling;
import java.util.List;

/** The conditions on hosts that the site adds to a job's own. */
public final class HostFilters {
    /** The hosts that take best-effort jobs. */
    public static final Filter LENT = Filter.stored("besteffort IS NULL OR besteffort='YES'");

    private HostFilters() {}

    public static Filter ownedBy(String project) {
        return is(Node.OWNED_BY, Spelling.key(project));
    }

    /** The hosts that nobody else owns. */
    public static Filter openTo(String project) {
        return Filter.anyOf(List.of(new Filter.IsNull(new Term.Name(Node.OWNED_BY)), ownedBy(project)));
    }

    public static Filter withModel(String model) {
        return is(Node.GPU_MODEL, model);
    }

    public static Filter withoutModel(String model) {
        return Filter.anyOf(
                List.of(new Filter.IsNull(new Term.Name(Node.GPU_MODEL)), new Filter.Not(withModel(model))));
    }

    private static Filter is(String property, String value) {
        return new Filter.Comparison(new Term.Name(property), Filter.Operator.EQUAL, new Term.Text(value));
    }
}
