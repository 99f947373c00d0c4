package dev.oarlock.server.admin;

import dev.oarlock.core.cluster.Node;
import dev.oarlock.core.filter.Term;
import dev.oarlock.core.filter.Vocabulary;
import dev.oarlock.core.request.Group;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import dev.oarlock.server.decision.Inventory;
import dev.oarlock.server.decision.Transaction;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.NodeRow;
import dev.oarlock.server.state.Nodes;
import dev.oarlock.server.state.PoolRow;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;

/** The names that a site adds to the request language: properties, aliases and pools of licence tokens. */
public final class SiteNames {
    /** YES or NO. They have a meaning of their own, and need no declaring. */
    private static final Set<String> FLAGS = Set.of("besteffort", "deploy", "power_saving");

    /** Columns of OAR's resources that Oarlock works out. */
    private static final Set<String> SYSTEM = Set.of(
            "resource_id",
            "network_address",
            "type",
            "state",
            "state_num",
            "next_state",
            "finaud_decision",
            "next_finaud_decision",
            "suspended_jobs",
            "scheduler_priority",
            "cpuset",
            "desktop_computing",
            "drain",
            "expiry_date",
            "last_job_date",
            "available_upto",
            "last_available_upto",
            "node_id",
            "jobs",
            "reason",
            "unenforced",
            "nodes",
            "host",
            "cpu",
            "core",
            "gpu",
            "core_count",
            "gpu_count",
            "memnode",
            "memcore");

    private static final int MOST_TOKENS = 999_999_999;

    private final AuditedChanges changes;

    SiteNames(AuditedChanges changes) {
        this.changes = changes;
    }

    /** Whether Oarlock works out this property's value, so that nobody can set it. */
    public static boolean isSystem(String name) {
        return SYSTEM.contains(Spelling.key(name));
    }

    public CompletableFuture<Void> addProperty(String typed, Vocabulary.Type type) {
        String name = Spelling.key(typed);
        return changes.change(tx -> {
            checkFree(tx, name);
            declare(tx, name, needsNoDeclaring(name) ? Vocabulary.Type.TEXT : type);
            changes.audit(tx, "add property", name, type.name().toLowerCase(Locale.ROOT));
        });
    }

    public CompletableFuture<Void> renameProperty(String typedOld, String typedNew) {
        String old = Spelling.key(typedOld);
        String name = Spelling.key(typedNew);
        return changes.change(tx -> {
            checkFree(tx, name);
            declare(tx, name, undeclare(tx, old, name));
            checkNothingBreaks(tx, old);
            changes.audit(tx, "rename property", old, name);
        });
    }

    /** Adds or replaces one. It stands for another name, or for a whole condition. */
    public CompletableFuture<Void> setAlias(String typed, String meaning) {
        String name = Spelling.key(typed);
        return changes.change(tx -> {
            checkNotSystem(name);
            tx.state().vocabulary().checkAlias(name, meaning);
            Map<String, String> aliases = new TreeMap<>(tx.state().rules().aliases());
            aliases.put(name, meaning.strip());
            tx.put(tx.state().rules().withAliases(aliases));
            checkNothingBreaks(tx, name);
            changes.audit(tx, "set alias", name, meaning.strip());
        });
    }

    /** Adds or resizes a pool. Jobs that hold more than is left keep them until they end. */
    public CompletableFuture<Void> setTokens(String typed, LongUnaryOperator count) {
        String name = Spelling.key(typed);
        return changes.change(tx -> {
            Optional<PoolRow> pool = tokens(tx, name);
            if (pool.isEmpty()) {
                checkFree(tx, name);
            }
            long wanted = count.applyAsLong(pool.map(PoolRow::capacity).orElse(0L));
            resize(tx, name, wanted);
            changes.audit(tx, "set tokens", name, Long.toString(wanted));
        });
    }

    /** Whichever of the three has this name. */
    public CompletableFuture<Void> delete(String typed) {
        String name = Spelling.key(typed);
        return changes.change(tx -> {
            Map<String, String> aliases = new TreeMap<>(tx.state().rules().aliases());
            if (aliases.remove(name) != null) {
                tx.put(tx.state().rules().withAliases(aliases));
                changes.audit(tx, "delete alias", name, "");
            } else if (tokens(tx, name).isPresent()) {
                AuditedChanges.refuseIfAny(tx, job -> names(job, name), "asks for " + name, "let it end, or delete it");
                Inventory.setTokens(tx, name, 0);
                changes.audit(tx, "delete tokens", name, "");
            } else {
                undeclare(tx, name, "");
                changes.audit(tx, "delete property", name, "");
            }
            checkNothingBreaks(tx, name);
        });
    }

    /** Values for nodes, under their canonical names. A flag is declared by its first use. */
    static Map<String, String> checkedValues(Transaction tx, Map<String, String> typed) {
        Map<String, String> values = new TreeMap<>();
        if (typed.isEmpty()) {
            return values;
        }
        Vocabulary vocabulary = tx.state().vocabulary();
        typed.forEach((word, text) -> {
            String name = vocabulary.resolve(word).orElse(Spelling.key(word));
            String value = AuditedChanges.line("a property's value", text.strip());
            checkNotSystem(name);
            Vocabulary.Type type = vocabulary.properties().get(name);
            if (FLAGS.contains(name)) {
                value = value.toUpperCase(Locale.ROOT);
                if (!List.of("YES", "NO", "").contains(value)) {
                    throw Refusal.malformed(name + " is YES or NO, not " + Excerpt.of(text));
                }
                declare(tx, name, Vocabulary.Type.TEXT);
            } else if (name.equals(Node.OWNED_BY)) {
                if (!value.isEmpty()) {
                    tx.state().rules().access().requireOwner(value);
                }
                declare(tx, name, Vocabulary.Type.TEXT);
            } else if (type == null) {
                throw Refusal.malformed(
                        "there is no property " + Excerpt.of(word) + "; "
                                + Spelling.nearest(name, vocabulary.properties().keySet())
                                        .map(nearest -> "did you mean " + nearest + "?")
                                        .orElse(
                                                "declare it in the site file, or add it with oarproperty -a, and -c if it is text"));
            } else if (type == Vocabulary.Type.NUMBER
                    && !value.isEmpty()
                    && Term.Numeral.read(value).isEmpty()) {
                throw Refusal.malformed(name + " is a number, and " + Excerpt.of(value)
                        + " is not; a property for text is added with oarproperty -c -a");
            }
            values.put(name, value);
        });
        return values;
    }

    static boolean needsNoDeclaring(String name) {
        return FLAGS.contains(name) || name.equals(Node.OWNED_BY);
    }

    static void declare(Transaction tx, String name, Vocabulary.Type type) {
        Map<String, Vocabulary.Type> properties =
                new TreeMap<>(tx.state().rules().properties());
        properties.put(name, type);
        tx.put(tx.state().rules().withProperties(properties));
    }

    /** The nodes' values go to the heir, or are dropped if it is empty. */
    private static Vocabulary.Type undeclare(Transaction tx, String name, String heir) {
        checkNotSystem(name);
        for (NodeRow node : tx.nodes().all()) {
            if (node.hardware().properties().containsKey(name)) {
                throw Refusal.malformed(name + " comes from the agent of " + node.name()
                        + "; take it out of that agent's settings or cluster file");
            }
        }
        Map<String, Vocabulary.Type> properties =
                new TreeMap<>(tx.state().rules().properties());
        Vocabulary.Type type = properties.remove(name);
        if (type == null) {
            throw Refusal.notFound(
                    "the site has added no " + Excerpt.of(name) + "; " + Spelling.hint(name, properties.keySet()));
        }
        AuditedChanges.refuseIfAny(
                tx,
                job -> !job.state().holdsResources() && names(job, name),
                "waits for resources by " + name,
                "let it start, or change it with oaralter");
        tx.put(tx.state().rules().withProperties(properties));
        for (NodeRow node : tx.nodes().all()) {
            Map<String, String> values = new TreeMap<>(node.properties());
            String value = values.remove(name);
            if (value != null && !heir.isEmpty()) {
                values.put(heir, value);
            }
            tx.put(node.withProperties(values));
        }
        return type;
    }

    static boolean names(JobRecord job, String name) {
        Predicate<Group> usesIt = group ->
                group.level(name).isPresent() || group.filter().properties().contains(name);
        return job.demand().planned().stream()
                .anyMatch(request -> request.groups().stream().anyMatch(usesIt));
    }

    /** Rules and aliases are read at each submission, where one that has lost its meaning would be the user's problem. */
    private static void checkNothingBreaks(Transaction tx, String changed) {
        AdmissionRules.checkNoneNeeds(tx, changed);
        Vocabulary vocabulary = tx.state().vocabulary();
        tx.state().rules().aliases().forEach((alias, meaning) -> {
            if (meaning.toLowerCase(Locale.ROOT).contains(changed)) {
                try {
                    vocabulary.checkAlias(alias, meaning);
                } catch (Refusal broken) {
                    throw Refusal.wrongState(
                            "the alias " + alias + " depends on " + changed + "; change or delete it first");
                }
            }
        });
    }

    static Optional<PoolRow> tokens(Transaction tx, String name) {
        return tx.nodes().poolsOf(Nodes.TOKEN_HOLDER).stream()
                .filter(pool -> pool.name().equals(name))
                .findFirst();
    }

    static void checkFree(Transaction tx, String name) {
        checkNotSystem(name);
        Vocabulary.checkNewName(name);
        if (tx.state().vocabulary().properties().containsKey(name)
                || tx.state().rules().aliases().containsKey(name)
                || tokens(tx, name).isPresent()) {
            throw Refusal.conflict(name + " exists already; oarproperty --show says what it is");
        }
    }

    static void checkNotSystem(String name) {
        if (isSystem(name)) {
            throw Refusal.malformed(name + " is a system property, which Oarlock keeps; use one of the site's own");
        }
    }

    static void resize(Transaction tx, String pool, long tokens) {
        if (tokens < 1 || tokens > MOST_TOKENS) {
            throw Refusal.malformed("a pool has 1 to " + MOST_TOKENS + " tokens; oarproperty -d removes one");
        }
        Inventory.setTokens(tx, pool, tokens);
    }
}
