package dev.oarlock.server.learning;

import dev.oarlock.core.policy.Policy;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.policies.learned.Model;
import dev.oarlock.policies.learned.ModelFile;
import dev.oarlock.server.store.Database;
import dev.oarlock.server.store.LearningTables;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** The models that a site has added. They are in the database, so that a standby and a backup have them too. */
public final class SiteModels {
    private final LearningTables tables;
    private final Map<String, Stored> models = new ConcurrentHashMap<>();
    private final Map<String, Policy> policies = new ConcurrentHashMap<>();
    private final List<String> problems = new ArrayList<>();

    public record Stored(String name, Model model, long addedAt) {}

    /** A model that this release cannot run is left in its table, and named in {@link #problems}. */
    public SiteModels(Database database) {
        this.tables = new LearningTables(database);
        tables.models().forEach(row -> load(row.name(), row.contents(), row.addedAt()));
    }

    private void load(String name, String contents, long addedAt) {
        try {
            keep(new Stored(name, ModelFile.read(name, Base64.getMimeDecoder().decode(contents)), addedAt));
        } catch (Refusal | IllegalArgumentException unusable) {
            problems.add("The stored model " + name + " is skipped: " + unusable.getMessage());
        }
    }

    private void keep(Stored stored) {
        models.put(stored.name, stored);
        policies.put(stored.name, stored.model.policy(stored.name));
    }

    /** A live view, by name. */
    public Map<String, Policy> policies() {
        return Collections.unmodifiableMap(policies);
    }

    public List<String> problems() {
        return List.copyOf(problems);
    }

    SortedMap<String, Stored> all() {
        return new TreeMap<>(models);
    }

    /** Queues use it from their next cycle on, once it is durable. */
    void put(Stored stored) {
        String contents = Base64.getEncoder().encodeToString(ModelFile.write(stored.model));
        tables.put(new LearningTables.ModelRow(stored.name, contents, stored.addedAt));
        keep(stored);
    }

    /** From now on no queue can be given it. */
    void withdraw(String name) {
        policies.remove(name);
        models.remove(name);
    }

    /** False if there was none. */
    boolean delete(String name) {
        return tables.removeModel(name);
    }
}
