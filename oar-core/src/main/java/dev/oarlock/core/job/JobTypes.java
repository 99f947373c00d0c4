package dev.oarlock.core.job;

import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A job's {@code -t} values.
 *
 * @param texts each {@code name} or {@code name=value}, in the canonical spelling that {@link #parse} gives and the
 *     database stores. Dates in them are in UTC
 */
public record JobTypes(List<String> texts) {
    public static final JobTypes NONE = new JobTypes(List.of());
    public static final String BESTEFFORT = "besteffort";

    static final String TOKEN = "token:";

    /** Which other timesharing jobs may use the same resources. With neither restriction, any may. */
    public record Timesharing(boolean sameUser, boolean sameName) {}

    public JobTypes {
        texts = List.copyOf(texts);
    }

    /** Checks what was typed, reading dates in the caller's zone. Any other well-formed name is a site's own type. */
    public static JobTypes parse(List<String> typed, ZoneId zone, long now) {
        return JobTypesParser.parse(typed, zone, now);
    }

    /** The names of the types that Oarlock itself acts on. */
    public static List<String> builtInNames() {
        return JobTypesParser.BUILT_IN;
    }

    /** The names of all the job's types, without their values. */
    public List<String> names() {
        return texts.stream().map(JobTypes::nameOf).distinct().toList();
    }

    /** The names of the types that only the site's rules give a meaning. */
    public List<String> siteNames() {
        return names().stream()
                .filter(name -> !builtInNames().contains(name) && !name.startsWith(TOKEN))
                .toList();
    }

    public boolean has(String name) {
        return texts.contains(name) || value(name).isPresent();
    }

    /** With one more type, in canonical spelling, if it was not there yet. */
    public JobTypes with(String text) {
        if (texts.contains(text)) {
            return this;
        }
        List<String> more = new ArrayList<>(texts);
        more.add(text);
        return new JobTypes(more);
    }

    public JobTypes without(String name) {
        return new JobTypes(
                texts.stream().filter(text -> !nameOf(text).equals(name)).toList());
    }

    /** Runs on idle resources, and is stopped when another job needs them. */
    public boolean besteffort() {
        return has(BESTEFFORT);
    }

    /** Is submitted again after a preemption, or after exit status 99. */
    public boolean idempotent() {
        return has("idempotent");
    }

    /** Goes back to Waiting, under the same id, if one of its nodes fails. */
    public boolean requeue() {
        return has("requeue");
    }

    /** Goes back to Waiting, under the same id, whenever it is interrupted. */
    public boolean continues() {
        return has("continue");
    }

    /** The most legs that it has asked for. */
    public OptionalLong mostLegs() {
        return value("continue").stream().mapToLong(Long::parseLong).findFirst();
    }

    /** Offers its resources to inner jobs. */
    public boolean container() {
        return has("container");
    }

    /** Holds its resources until the walltime, and runs nothing. */
    public boolean noop() {
        return has("noop");
    }

    /** Takes whole nodes to install a system on, so its command runs elsewhere. */
    public boolean deploy() {
        return has("deploy");
    }

    /** Takes resources that another system drives, so its command runs elsewhere. */
    public boolean cosystem() {
        return has("cosystem");
    }

    /** The container to run in. */
    public OptionalLong inner() {
        return value("inner").stream().mapToLong(Long::parseLong).findFirst();
    }

    public Optional<Timesharing> timesharing() {
        return value("timesharing").map(fields -> new Timesharing(fields.startsWith("user"), fields.endsWith("name")));
    }

    /** The name under which the job's resources are offered to {@link #allowed} jobs. */
    public Optional<String> placeholder() {
        return value("placeholder");
    }

    public Optional<String> allowed() {
        return value("allowed");
    }

    /** The job starts no earlier than this. */
    public OptionalLong postpone() {
        return date("postpone");
    }

    /** The job's walltime must be over by this time. */
    public OptionalLong deadline() {
        return date("deadline");
    }

    /** The job fails if it has not started by this time. */
    public OptionalLong expire() {
        return date("expire");
    }

    /** Licence tokens by pool. Admission adds them to each alternative as groups, which is where planning sees them. */
    public SortedMap<String, Integer> tokens() {
        SortedMap<String, Integer> tokens = new TreeMap<>();
        for (String text : texts) {
            if (text.startsWith(TOKEN)) {
                String name = nameOf(text);
                tokens.put(name.substring(TOKEN.length()), Integer.parseInt(text.substring(name.length() + 1)));
            }
        }
        return tokens;
    }

    private OptionalLong date(String name) {
        return value(name).stream()
                .mapToLong(text -> Instant.parse(text).getEpochSecond())
                .findFirst();
    }

    private Optional<String> value(String name) {
        for (String text : texts) {
            if (text.startsWith(name) && text.startsWith("=", name.length())) {
                return Optional.of(text.substring(name.length() + 1));
            }
        }
        return Optional.empty();
    }

    static String nameOf(String text) {
        int equals = text.indexOf('=');
        return equals < 0 ? text : text.substring(0, equals);
    }
}
