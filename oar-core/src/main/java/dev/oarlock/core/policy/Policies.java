package dev.oarlock.core.policy;

import dev.oarlock.core.text.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;

/** The policies and placements that can be named. */
public final class Policies {
    private final SortedMap<String, Policy> policies = new TreeMap<>();
    private final SortedMap<String, Placement> placements = new TreeMap<>();

    private Supplier<? extends Map<String, ? extends Policy>> changing = Map::of;

    /** Of two with one name, the later counts. */
    public Policies(List<? extends Policy> policies, List<? extends Placement> placements) {
        this.placements.put(Placement.FIRST.name(), Placement.FIRST);
        policies.forEach(policy -> this.policies.put(policy.name(), policy));
        placements.forEach(placement -> this.placements.put(placement.name(), placement));
    }

    /** Those that ship with Oarlock, and any others on the class path. */
    public static Policies onClassPath() {
        ClassLoader loader = Policies.class.getClassLoader();
        List<Policy> policies = new ArrayList<>();
        List<Placement> placements = new ArrayList<>();
        ServiceLoader.load(Policy.class, loader).forEach(policies::add);
        ServiceLoader.load(Placement.class, loader).forEach(placements::add);
        return new Policies(policies, placements);
    }

    /** With more, which replace any of the same name. */
    public Policies plus(List<? extends Policy> morePolicies, List<? extends Placement> morePlacements) {
        Policies all = new Policies(List.copyOf(policies.values()), List.copyOf(placements.values()));
        morePolicies.forEach(policy -> all.policies.put(policy.name(), policy));
        morePlacements.forEach(placement -> all.placements.put(placement.name(), placement));
        all.changing = changing;
        return all;
    }

    /** With policies that come and go while the server runs, by name. They replace none of the others. */
    public Policies plusChanging(Supplier<? extends Map<String, ? extends Policy>> more) {
        Policies all = plus(List.of(), List.of());
        all.changing = more;
        return all;
    }

    private SortedMap<String, Policy> present() {
        SortedMap<String, Policy> all = new TreeMap<>(changing.get());
        all.putAll(policies);
        return all;
    }

    public List<String> policyNames() {
        return List.copyOf(present().keySet());
    }

    public List<String> placementNames() {
        return List.copyOf(placements.keySet());
    }

    /** Refuses an unknown name, and lists the known ones. */
    public Policy policy(String name) {
        Policy found =
                policies.containsKey(name) ? policies.get(name) : changing.get().get(name);
        return found != null ? found : named(present(), "policy", name);
    }

    public Placement placement(String name) {
        return named(placements, "placement", name);
    }

    private static <T> T named(SortedMap<String, T> known, String kind, String name) {
        T found = known.get(name);
        if (found == null) {
            throw Refusal.notFound("There is no " + kind + " '" + name + "'. Choose one of: "
                    + String.join(", ", known.keySet()) + ".");
        }
        return found;
    }
}
