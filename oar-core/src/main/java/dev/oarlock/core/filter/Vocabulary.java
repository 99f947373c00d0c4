package dev.oarlock.core.filter;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;

/** The names that a filter or a request may use, and the values that the hosts have. Immutable. */
public final class Vocabulary {
    public enum Type {
        NUMBER,
        TEXT
    }

    static final String HOST = "host";
    static final String GPU = "gpu";
    static final String GPU_COUNT = "gpu_count";
    static final String MEMNODE = "memnode";
    static final String MEMCORE = "memcore";

    private static final Set<String> LEVELS = Set.of(HOST, "cpu", "core", GPU);
    private static final Map<String, Type> BUILT_IN = Map.of(
            HOST,
            Type.TEXT,
            "core_count",
            Type.NUMBER,
            MEMNODE,
            Type.NUMBER,
            MEMCORE,
            Type.NUMBER,
            GPU_COUNT,
            Type.NUMBER,
            "gpu_model",
            Type.TEXT,
            "gpu_mem",
            Type.NUMBER);
    private static final Map<String, String> OAR_NAMES =
            Map.of("nodes", HOST, "network_address", HOST, "resource_id", "core");

    /** Names in use at OAR sites. A site's own property or alias of the same name wins. */
    private static final Map<String, String> CUSTOMARY = Map.of(
            "gpunum", GPU,
            "gpudevice", GPU,
            "gpu_device", GPU,
            "hasgpu", GPU,
            "gpunb", GPU_COUNT,
            "gpumodel", "gpu_model",
            "gputype", "gpu_model",
            "gpumem", "gpu_mem",
            "mem", MEMNODE,
            "mem_core", MEMCORE);

    private static final Set<String> RESERVED = Set.of("true", "false", "select", "walltime", "cores_per_host");

    private final NavigableMap<String, Type> properties;
    private final NavigableMap<String, String> aliases = new TreeMap<>();
    private final NavigableSet<String> tokenPools;
    private final Map<String, NavigableSet<String>> values = new HashMap<>();
    private final boolean ofCluster;

    private Vocabulary(Map<String, Type> properties, Collection<String> tokenPools, boolean ofCluster) {
        this.properties = new TreeMap<>(properties);
        this.tokenPools = new TreeSet<>(tokenPools);
        this.ofCluster = ofCluster;
    }

    /**
     * The vocabulary of a cluster.
     *
     * @param declared site properties that an administrator added. One that only the hosts carry is a number if all its
     *     values are
     * @param aliases each stands for another name, or for a whole condition
     * @param hosts the properties of each host, built-in ones included
     */
    public static Vocabulary ofCluster(
            Map<String, Type> declared,
            Map<String, String> aliases,
            Collection<String> tokenPools,
            Collection<? extends Map<String, String>> hosts) {
        Vocabulary vocabulary = new Vocabulary(declared, tokenPools, true);
        vocabulary.properties.putAll(BUILT_IN);
        for (Map<String, String> host : hosts) {
            host.forEach((name, value) -> vocabulary
                    .values
                    .computeIfAbsent(name, unused -> new TreeSet<>(String.CASE_INSENSITIVE_ORDER))
                    .add(value));
        }
        vocabulary.values.forEach((name, seen) -> vocabulary.properties.computeIfAbsent(
                name,
                unused ->
                        seen.stream().allMatch(value -> Term.Numeral.read(value).isPresent())
                                ? Type.NUMBER
                                : Type.TEXT));
        vocabulary.properties.keySet().removeIf(name -> LEVELS.contains(name) && !name.equals(HOST));
        vocabulary.aliases.putAll(CUSTOMARY);
        aliases.forEach((name, meaning) -> vocabulary.aliases.put(name.toLowerCase(Locale.ROOT), meaning.strip()));
        vocabulary
                .aliases
                .keySet()
                .removeIf(name -> vocabulary.properties.containsKey(name) || tokenPools.contains(name));
        vocabulary.properties.keySet().removeAll(OAR_NAMES.keySet());
        vocabulary.aliases.putAll(OAR_NAMES);
        return vocabulary;
    }

    /** Only these names, with none of a cluster's short forms: the columns of a table, or the facts about a job. */
    public static Vocabulary ofColumns(Map<String, Type> columns, Map<String, String> aliases) {
        Vocabulary vocabulary = new Vocabulary(columns, List.of(), false);
        vocabulary.aliases.putAll(aliases);
        return vocabulary;
    }

    /** Refuses a name that a new site property or token pool cannot have. Names are in lower case. */
    public static void checkNewName(String name) {
        if (!name.matches("[a-z_][a-z0-9_]{0,63}")) {
            throw Refusal.malformed(Excerpt.of(name) + " cannot be a property's name; use up to 64 lower-case letters,"
                    + " digits and _, starting with a letter");
        }
        checkFree(name);
    }

    /** Refuses an alias that could not be typed, hides a property, or does not lead to something known. */
    public void checkAlias(String name, String meaning) {
        String key = name.toLowerCase(Locale.ROOT);
        if (!key.matches("[a-z_][\\w.]{0,63}(-[\\w.]{1,63}){0,8}")) {
            throw Refusal.malformed(
                    Excerpt.of(name) + " cannot be an alias; use letters, digits, _ and -, starting with a letter");
        }
        checkFree(key);
        if (properties.containsKey(key) || tokenPools.contains(key)) {
            throw Refusal.malformed(name + " is already a property or a token pool; choose another name for the alias");
        }
        if (meaning.isBlank()) {
            throw Refusal.malformed("the alias " + name + " needs a meaning: another name, or a condition");
        }
        Vocabulary extended = new Vocabulary(properties, tokenPools, ofCluster);
        extended.values.putAll(values);
        extended.aliases.putAll(aliases);
        extended.aliases.put(key, meaning.strip());
        if (extended.resolve(key).isEmpty()) {
            extended.bind(new Filter.Word(key), notice -> {});
        }
    }

    /** Replaces aliases, bare words and short forms, so that only known properties are left. */
    public Filter bind(Filter typed, Consumer<String> notices) {
        return new FilterBinder(this, notices).bind(typed);
    }

    /** The level, property or token pool that a name stands for, through any aliases. */
    public Optional<String> resolve(String name) {
        String current = name.toLowerCase(Locale.ROOT);
        for (int hops = 0; hops <= aliases.size(); hops++) {
            if (properties.containsKey(current) || tokenPools.contains(current) || isLevel(current)) {
                return Optional.of(current);
            }
            String next = aliases.get(current);
            if (next == null) {
                break;
            }
            current = next.toLowerCase(Locale.ROOT);
        }
        return Optional.empty();
    }

    public NavigableMap<String, Type> properties() {
        return Collections.unmodifiableNavigableMap(properties);
    }

    public NavigableSet<String> tokenPools() {
        return Collections.unmodifiableNavigableSet(tokenPools);
    }

    /** Everything that may stand before the = of a level. */
    public List<String> levelNames() {
        List<String> names = new ArrayList<>(LEVELS);
        names.add("nodes");
        names.addAll(properties.keySet());
        names.addAll(tokenPools);
        return names.stream().distinct().sorted().toList();
    }

    boolean isCluster() {
        return ofCluster;
    }

    boolean isLevel(String name) {
        return ofCluster && LEVELS.contains(name);
    }

    NavigableMap<String, String> aliases() {
        return aliases;
    }

    /** What the hosts have for a property. The set ignores case. */
    NavigableSet<String> values(String property) {
        return values.getOrDefault(property, Collections.emptyNavigableSet());
    }

    private static void checkFree(String name) {
        if (LEVELS.contains(name)
                || BUILT_IN.containsKey(name)
                || OAR_NAMES.containsKey(name)
                || RESERVED.contains(name)
                || FilterToken.KEYWORDS.contains(name)) {
            throw Refusal.malformed(name + " already has a meaning in requests; choose another name");
        }
    }
}
