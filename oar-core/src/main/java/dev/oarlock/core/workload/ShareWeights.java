package dev.oarlock.core.workload;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/** Who is entitled to more of the cluster. Use counts for half with a weight of 2. Whoever is not named has 1. */
public record ShareWeights(Map<String, Integer> users, Map<String, Integer> projects) {
    public static final ShareWeights EQUAL = new ShareWeights(Map.of(), Map.of());

    public ShareWeights {
        users = Collections.unmodifiableMap(new TreeMap<>(users));
        projects = Collections.unmodifiableMap(new TreeMap<>(projects));
    }

    /** The two weights multiply. */
    public double of(Account account) {
        return (double) ofUser(account.user()) * ofProject(account.project());
    }

    public int ofUser(String user) {
        return users.getOrDefault(user, 1);
    }

    public int ofProject(String project) {
        return projects.getOrDefault(project, 1);
    }
}
