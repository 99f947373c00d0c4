package dev.oarlock.core.policy;

import dev.oarlock.core.text.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import java.util.SortedMap;
import java.util.TreeMap;

/** The policies and placements that can be named. */
public final class Policies {
    private final SortedMap<String, Policy> policies = new TreeMap<>();
    private final SortedMap<String, Placement> placements = new TreeMap<>();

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
        return all;
    }

    public List<String> policyNames() {
        return List.copyOf(policies.keySet());
    }

    public List<String> placementNames() {
        return List.copyOf(placements.keySet());
    }

    /** Refuses an unknown name, and lists the known ones. */
    public Policy policy(String name) {
        return named(policies, "policy", name);
    }

    public Placement placement(String name) {
        return named(placements, "placement", name);
    }

    private static <T> T named(SortedMap<String, T> known, String kind, String name) {
        T found = known.get(name);
        if (found == null) {
            throw new Refusal(
                    Refusal.Kind.NOT_FOUND,
                    "There is no " + kind + " '" + name + "'. Choose one of: " + String.join(", ", known.keySet())
                            + ".");
        }
        return found;
    }
}
