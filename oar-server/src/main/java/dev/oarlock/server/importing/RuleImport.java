package dev.oarlock.server.importing;

import dev.oarlock.core.filter.Vocabulary;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.decision.Inventory;
import dev.oarlock.server.decision.Transaction;
import dev.oarlock.server.state.Nodes;
import dev.oarlock.server.state.QueueRow;
import dev.oarlock.server.state.Rules;
import dev.oarlock.server.store.oar.OarRow;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** OAR's properties, licences, queues and admission rules. What was set here since an earlier import stays. */
record RuleImport(Transaction tx, ImportReport report) {
    /** OAR's own columns, and those that describe the hardware. */
    private static final Set<String> NO_PROPERTIES = Set.of(
            "resource_id",
            "type",
            "network_address",
            "state",
            "next_state",
            "finaud_decision",
            "next_finaud_decision",
            "state_num",
            "suspended_jobs",
            "scheduler_priority",
            "cpuset",
            "besteffort",
            "deploy",
            "expiry_date",
            "desktop_computing",
            "last_job_date",
            "available_upto",
            "last_available_upto",
            "drain",
            "host",
            "cpu",
            "core",
            "gpu",
            "gpudevice",
            "gpu_count",
            "gpu_mem",
            "gpu_model",
            "core_count",
            "memnode",
            "memcore");

    void properties(List<OarHost> hosts) {
        Set<String> columns = new TreeSet<>(
                hosts.isEmpty()
                        ? Set.of()
                        : hosts.get(0).cores().get(0).values().keySet());
        columns.removeAll(NO_PROPERTIES);
        columns.removeIf(column -> !declare(column, hosts));
        // The site's own spelling of a model is what its users' scripts have.
        columns.add("gpu_model");
        for (OarHost host : hosts) {
            tx.nodes().named(host.name()).ifPresent(node -> {
                Map<String, String> values = new HashMap<>(node.properties());
                columns.forEach(column -> host.values(column).forEach(value -> values.putIfAbsent(column, value)));
                if (host.values("deploy").contains("YES")) {
                    values.putIfAbsent("deploy", "YES");
                }
                tx.put(node.withProperties(values));
            });
            if (host.values("besteffort").contains("NO")) {
                report.omit(
                        "besteffort='NO' on", host.name(), "an admission rule can keep best-effort jobs off a node");
            }
            if (host.values("state").size() > 1) {
                report.omit("the states of single cores on", host.name(), "a node has one state here");
            }
        }
    }

    /** Returns whether the column can be a property. */
    private boolean declare(String column, List<OarHost> hosts) {
        if (hosts.stream().anyMatch(host -> host.values(column).size() > 1)) {
            report.omit("property", column, "it differs within a host, and a property here belongs to a whole node");
            return false;
        }
        try {
            Vocabulary.checkNewName(column);
        } catch (Refusal refusal) {
            report.omit("property", column, refusal.getMessage());
            return false;
        }
        Rules rules = tx.state().rules();
        if (!rules.properties().containsKey(column)) {
            List<String> values =
                    hosts.stream().flatMap(host -> host.values(column).stream()).toList();
            boolean numbers = !values.isEmpty() && values.stream().allMatch(value -> value.matches("-?\\d+(\\.\\d+)?"));
            Map<String, Vocabulary.Type> declared = new HashMap<>(rules.properties());
            declared.put(column, numbers ? Vocabulary.Type.NUMBER : Vocabulary.Type.TEXT);
            tx.put(rules.withProperties(declared));
            report.count("properties", 1);
        }
        return true;
    }

    /** Resources of another type than "default", such as licences, become tokens under the name of their type. */
    void tokens(List<OarRow> resources) {
        resources.stream()
                .filter(row -> !row.text("type").equals("default")
                        && !row.text("state").equals("Dead"))
                .collect(Collectors.groupingBy(
                        row -> row.text("type").toLowerCase(Locale.ROOT), TreeMap::new, Collectors.counting()))
                .forEach(this::tokens);
    }

    private void tokens(String name, long count) {
        if (tx.nodes().everPoolsOf(Nodes.TOKEN_HOLDER).stream()
                .anyMatch(pool -> pool.name().equals(name))) {
            return;
        }
        if (!name.matches("[a-z_][a-z0-9_]{0,63}")
                || tx.state().vocabulary().resolve(name).isPresent()) {
            report.omit(
                    "resources of the type",
                    name,
                    "tokens cannot have this name; add them under another with oarproperty");
            return;
        }
        Inventory.setTokens(tx, name, count);
        report.count("token pools", 1);
    }

    /** OAR's queues are often stopped for a move, so that state is taken only for a queue that is new. */
    void queues(List<OarRow> rows) {
        Map<String, QueueRow> queues = new HashMap<>();
        tx.state().rules().queues().forEach(queue -> queues.put(queue.name(), queue));
        for (OarRow row : rows) {
            String name = row.text("queue_name");
            String policy = row.text("scheduler_policy").contains("fairsharing") ? "fairshare" : "conservative";
            QueueRow old = queues.getOrDefault(
                    name, new QueueRow(name, 0, policy, null, row.text("state").equals("Active"), null));
            QueueRow queue = old.withPriority((int) row.number("priority"));
            if (!queue.equals(queues.put(name, queue))) {
                report.count("queues", 1);
            }
            if (!queue.enabled()) {
                report.remark("The queue " + name + " is disabled. To start its jobs: oarqueue --enable " + name);
            }
        }
        tx.put(tx.state().rules().withQueues(List.copyOf(queues.values())));
    }

    void admissionRules(List<OarRow> rules) {
        for (OarRow rule : rules) {
            if (!rule.text("enabled").equals("NO")) {
                String first = rule.text("rule").strip().lines().findFirst().orElse("");
                report.omit("Perl admission rule", rule.text("id"), first.substring(0, Math.min(100, first.length())));
            }
        }
        report.remark(
                "Oarlock does by itself what OAR's stock rules do. Write the site's own again with oaradmissionrules.");
    }
}
