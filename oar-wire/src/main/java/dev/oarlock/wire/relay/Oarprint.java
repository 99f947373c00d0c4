package dev.oarlock.wire.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The {@code oarprint} command. It needs only a file, so agents serve it as well as the server. */
@Command(
        name = "oarprint",
        description = "Print a job's resources, one line for each distinct value of a property.",
        footer = {
            "  oarprint host                           the job's hosts",
            "  oarprint core -P host,core -F '%%:%%'     host:core for each core",
            "  oarprint host -P host,core -F '%% [%%]'   each host with its cores",
            "  oarstat -pj 42 | oarprint host -f -     from outside the job"
        })
public final class Oarprint implements RelayCommand {
    private static final int LONGEST_FILE = 64 << 20;
    private static final Pattern FIELD = Pattern.compile("\\G\\s*+,?\\s*+(\\w++) = '(.*?)'(?= , \\w++ = '|\\s*+$)");

    @Parameters(arity = "0..1", paramLabel = "KEY", description = "The property to list, such as host, cpu or core.")
    private @Nullable String key;

    @Option(names = "-P", split = ",", paramLabel = "PROPERTY", description = "The properties to print (default: KEY).")
    private @Nullable List<String> printed;

    @Option(names = "-F", paramLabel = "FORMAT", description = "A line with one % for each printed property.")
    private @Nullable String format;

    @Option(names = "-T", paramLabel = "TOKEN", description = "What stands for a value in the format (default: %).")
    private String token = "%";

    @Option(names = "-C", paramLabel = "SEPARATOR", description = "What joins several values (default: a comma).")
    private String separator = ",";

    @Option(names = "-f", paramLabel = "FILE", description = "Read this file, or - for stdin, instead of the job's.")
    private @Nullable String file;

    @Option(names = "-l", description = "List the properties.")
    private boolean list;

    @Override
    public CompletableFuture<Integer> run(Session session) {
        if (key == null && !list) {
            throw Refusal.malformed("name a property, as in \"oarprint host\"; -l lists them");
        }
        String path = file != null ? file : session.invocation().environment().get("OAR_RESOURCE_PROPERTIES_FILE");
        if (path == null) {
            throw Refusal.malformed("this is not inside a job; from outside, use: oarstat -pj ID | oarprint host -f -");
        }
        return session.readFile(path, LONGEST_FILE).thenApply(bytes -> {
            lines(resources(new String(bytes, UTF_8))).forEach(session::println);
            return 0;
        });
    }

    private List<String> lines(List<Map<String, String>> resources) {
        Set<String> known = new TreeSet<>();
        resources.forEach(resource -> known.addAll(resource.keySet()));
        if (key == null || list || resources.isEmpty()) {
            return List.copyOf(known);
        }
        String groupedBy = property(key, known);
        List<String> properties = (printed == null ? List.of(key) : printed)
                .stream().map(name -> property(name, known)).toList();
        Map<String, List<Map<String, String>>> groups = resources.stream()
                .filter(resource -> !resource.getOrDefault(groupedBy, "").isEmpty())
                .collect(Collectors.groupingBy(
                        resource -> resource.getOrDefault(groupedBy, ""), LinkedHashMap::new, Collectors.toList()));
        String[] around = around(properties.size());
        return groups.values().stream()
                .map(group -> line(group, properties, around))
                .toList();
    }

    /** The format's text before, between and after the values. */
    private String[] around(int values) {
        if (token.isEmpty()) {
            throw Refusal.malformed("-T needs a token that is not empty");
        }
        String layout = format != null ? format : String.join(" ", Collections.nCopies(values, token));
        return layout.split(Pattern.quote(token), values + 1);
    }

    private String line(List<Map<String, String>> group, List<String> properties, String[] around) {
        StringBuilder line = new StringBuilder(around[0]);
        for (int i = 1; i < around.length; i++) {
            String property = properties.get(i - 1);
            line.append(group.stream()
                            .map(resource -> resource.getOrDefault(property, ""))
                            .filter(value -> !value.isEmpty())
                            .distinct()
                            .collect(Collectors.joining(separator)))
                    .append(around[i]);
        }
        return line.toString();
    }

    private static String property(String typed, Set<String> known) {
        String name = typed.strip().toLowerCase(Locale.ROOT);
        if (known.contains(name)) {
            return name;
        }
        if (Set.of("nodes", "network_address").contains(name) && known.contains("host")) {
            return "host";
        }
        throw Refusal.malformed("the resources have no property " + typed + "; " + Spelling.hint(typed, known));
    }

    private static List<Map<String, String>> resources(String text) {
        List<Map<String, String>> resources = new ArrayList<>();
        for (String line : text.lines().filter(line -> !line.isBlank()).toList()) {
            Map<String, String> resource = new LinkedHashMap<>();
            for (Matcher field = FIELD.matcher(line); field.find(); ) {
                resource.put(field.group(1).toLowerCase(Locale.ROOT), field.group(2));
            }
            if (resource.isEmpty()) {
                throw Refusal.malformed("resource " + (resources.size() + 1)
                        + " is not a line such as \"host = 'node1' , core = '1'\", which oarstat -p prints");
            }
            resources.add(resource);
        }
        return resources;
    }
}
