package dev.oarlock.core.plan.fairness;

import java.util.Map;

/** What fair share holds against each user and project: their part, from 0 to 1, of all that was used lately. */
public record RecentUse(Map<String, Double> users, Map<String, Double> projects) {}
