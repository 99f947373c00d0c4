package dev.oarlock.core.workload;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import java.util.HashMap;
import java.util.Map;

/** Who is entitled to more of the cluster. Use counts for half with a weight of 2. Whoever is not named has 1. */
public record ShareWeights(Map<String, Integer> users, Map<String, Integer> projects) {
    public static final ShareWeights EQUAL = new ShareWeights(Map.of(), Map.of());

    private static final int HEAVIEST = 1000;

    public ShareWeights {
        users = Spelling.byName(users);
        projects = Spelling.byName(projects);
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

    /** The kind is {@code user} or {@code project}. Refuses a weight that is out of range. */
    public ShareWeights with(String kind, String name, int weight) {
        checked(weight);
        Map<String, Integer> changed = new HashMap<>(kind.equals("user") ? users : projects);
        changed.keySet().removeIf(known -> Spelling.same(known, name));
        if (weight != 1) {
            changed.put(name.strip(), weight);
        }
        return kind.equals("user") ? new ShareWeights(changed, projects) : new ShareWeights(users, changed);
    }

    public static int checked(int weight) {
        if (weight < 1 || weight > HEAVIEST) {
            throw Refusal.malformed("a weight is from 1, which everyone has, to " + HEAVIEST);
        }
        return weight;
    }
}
