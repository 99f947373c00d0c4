package dev.oarlock.core.plan.explain;

import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.cluster.HoldBack;
import dev.oarlock.core.cluster.Node;
import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.plan.search.Bisection;
import dev.oarlock.core.request.Group;
import dev.oarlock.core.request.Level;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.shape.Shapes;
import dev.oarlock.core.text.Excerpt;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says why a request can never fit, by finding the nearest one that does. */
public final class MisfitFinder {
    private static final int MOST_DIMENSIONS = 24;

    private final Cluster cluster;
    private final Shapes shapes;

    private MisfitFinder(Cluster cluster, Shapes shapes) {
        this.cluster = cluster;
        this.shapes = shapes;
    }

    public static Optional<Misfit> of(Cluster cluster, Shapes shapes, Request request) {
        MisfitFinder misfits = new MisfitFinder(cluster, shapes);
        return misfits.fits(request) ? Optional.empty() : Optional.of(misfits.explain(request));
    }

    private boolean fits(Request request) {
        return shapes.of(request.groups()).isPossible();
    }

    private static Misfit hopeless(String cause) {
        return new Misfit(cause, Optional.empty());
    }

    private Misfit explain(Request request) {
        if (cluster.capacity().cores() == 0) {
            return hopeless("The cluster has no nodes. Start an agent, or see oarnodes for dead ones.");
        }
        if (request.groups().size() > Shapes.MOST_GROUPS) {
            return hopeless("It has more groups than the limit of " + Shapes.MOST_GROUPS + ".");
        }
        if (request.groups().stream().allMatch(this::isTokens)) {
            return hopeless("It asks for no host to run on. Add a group, as in core=1+"
                    + request.withWalltime(Request.NO_WALLTIME).text() + ".");
        }
        if (cluster.jobsPerGpu() == 0 && request.groups().stream().anyMatch(group -> group.gpuMemoryMb() > 0)) {
            return hopeless(
                    "This cluster does not hand out GPU memory, since jobs_per_gpu is not set. To choose GPUs by their size, write -p \"gpu_mem >= MEGABYTES\".");
        }
        Optional<Request> nearest =
                RequestDimension.all(request).size() > MOST_DIMENSIONS ? Optional.empty() : shrunk(request);
        if (nearest.isPresent()) {
            return new Misfit(tooMuch(request, nearest.get()), nearest);
        }
        for (Group group : request.groups()) {
            Misfit own = isTokens(group) ? null : withNoHost(request, group);
            if (own != null) {
                return own;
            }
        }
        return hopeless("The cluster cannot hold all of its groups at once.");
    }

    private boolean isTokens(Group group) {
        return cluster.tokenSlot(group.levels().get(0).property()) >= 0;
    }

    /** Turns every number down, then each in turn back up as far as it goes. */
    private Optional<Request> shrunk(Request request) {
        List<RequestDimension> dimensions = RequestDimension.all(request);
        Request nearest = request;
        for (RequestDimension dimension : dimensions) {
            nearest = dimension.set(nearest, 1);
        }
        if (!fits(nearest)) {
            return Optional.empty();
        }
        for (RequestDimension dimension : dimensions) {
            Request base = nearest;
            nearest = dimension.set(
                    base, Bisection.largest(1, dimension.of(request), value -> fits(dimension.set(base, value))));
        }
        return Optional.of(nearest);
    }

    private String tooMuch(Request request, Request nearest) {
        List<String> asked = new ArrayList<>();
        List<String> offered = new ArrayList<>();
        for (RequestDimension dimension : RequestDimension.all(request)) {
            if (dimension.of(nearest) < dimension.of(request)) {
                asked.add(dimension.words(request));
                offered.add(dimension.amount(nearest));
            }
        }
        boolean filtered =
                request.groups().stream().anyMatch(group -> !group.filter().equals(Filter.ALWAYS));
        HoldBack holdBack = cluster.holdBack();
        boolean heldBack = !holdBack.equals(HoldBack.NONE)
                && shapes.of(request.groups()).withoutHoldBack().isPossible();
        return "It asks for " + String.join(" and ", asked) + ", but the most that "
                + (filtered ? "the hosts that match" : "the cluster") + " can give"
                + (RequestDimension.all(request).size() > asked.size() ? " with the rest of the request" : "") + " is "
                + String.join(" and ", offered)
                + (heldBack ? ", since cores and memory are held back for idle GPUs." : ".");
    }

    /** Null if the least of this group does fit somewhere. */
    private @Nullable Misfit withNoHost(Request request, Group group) {
        Request alone = new Request(List.of(group), request.walltime());
        if (shrunk(alone).isPresent()) {
            return null;
        }
        Group unfiltered = group.filteredBy(Filter.ALWAYS);
        boolean gpus = group.level(Level.GPU).isPresent();
        if (shrunk(new Request(List.of(unfiltered), request.walltime())).isEmpty()) {
            return hopeless(
                    gpus && cluster.capacity().gpuThousandths() == 0
                            ? "It asks for a GPU, and no host has one."
                            : "No host has what " + Excerpt.of(unfiltered.text()) + " asks for.");
        }
        List<Group> groups = new ArrayList<>(request.groups());
        groups.set(groups.indexOf(group), unfiltered);
        Request open = new Request(groups, request.walltime());
        return new Misfit(
                "No host " + (gpus ? "with a GPU " : "") + "matches "
                        + Excerpt.of(group.filter().text()) + "." + valuesOf(group.filter())
                        + " Change that condition, or leave it out.",
                RequestDimension.all(open).size() > MOST_DIMENSIONS ? Optional.empty() : shrunk(open));
    }

    private String valuesOf(Filter filter) {
        StringBuilder text = new StringBuilder();
        filter.properties().stream().limit(3).forEach(property -> {
            List<String> values = cluster.nodes().stream()
                    .filter(node -> node.availability() != Node.Availability.DEAD)
                    .flatMap(node -> Stream.ofNullable(node.property(property)))
                    .distinct()
                    .limit(7)
                    .toList();
            String shown = values.stream().limit(6).collect(Collectors.joining(", "));
            text.append(
                    values.isEmpty()
                            ? " No host has a value for " + property + "."
                            : " The hosts have " + property + " " + shown + (values.size() > 6 ? " and more." : "."));
        });
        return text.toString();
    }
}
