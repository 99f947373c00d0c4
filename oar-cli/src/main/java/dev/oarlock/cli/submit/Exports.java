package dev.oarlock.cli.submit;

import dev.oarlock.core.agent.JobVariables;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.wire.relay.Invocation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The submitter's variables that a job gets: those of the active Python environment, and those that {@code --export} names. */
public final class Exports {
    private static final Pattern FORM = Pattern.compile("([A-Za-z_]\\w*)(?:=(.*))?", Pattern.DOTALL);
    /** These describe the submitting shell or its account, and would be wrong in the job. */
    private static final Pattern LOCAL = Pattern.compile(
            "OAR_.*|SLURMD?_.*|OLDPWD|SHLVL|_|SHELLOPTS|BASHOPTS|HOSTNAME|HOME|SHELL|USER|LOGNAME|XDG_RUNTIME_DIR|DBUS_SESSION_BUS_ADDRESS"
                    + "|MASTER_ADDR|.*_default_hostfile|HYDRA_HOST_FILE");

    private static final Pattern OF_PYTHON = Pattern.compile("_?CONDA_.*|VIRTUAL_ENV.*|PYTHONPATH|LD_LIBRARY_PATH");

    private Exports() {}

    /** With {@code allByDefault}, only NONE keeps the whole environment from being passed on. */
    public static Map<String, String> select(
            List<String> typed, boolean allByDefault, Map<String, String> environment, Consumer<String> notices) {
        List<String> words = typed.stream().map(String::strip).toList();
        Map<String, String> variables = new HashMap<>();
        if (!words.contains("NONE") || words.contains("ALL")) {
            variables.putAll(inheritable(environment));
            if (!allByDefault && !words.contains("ALL")) {
                variables.entrySet().removeIf(ofActivePython(environment).negate());
            }
            leaveOutUnreadable(variables, notices);
        }
        typed.stream()
                .filter(word -> !word.strip().matches("ALL|NONE"))
                .forEach(word -> addNamed(word, environment, variables));
        return variables;
    }

    /** Those that are the submitter's own to pass on. */
    public static Map<String, String> inheritable(Map<String, String> environment) {
        Map<String, String> variables = new HashMap<>(environment);
        Stream.of(environment.getOrDefault(JobVariables.LIST, "").split(" ", -1))
                .forEach(variables::remove);
        variables.keySet().removeIf(LOCAL.asMatchPredicate().or(JobVariables::isReserved));
        return variables;
    }

    /** Activating one sets PATH, and a conda package may set any other variable to a path within it. */
    private static Predicate<Map.Entry<String, String>> ofActivePython(Map<String, String> environment) {
        List<String> folders = Stream.of("VIRTUAL_ENV", "CONDA_PREFIX")
                .flatMap(name -> Stream.ofNullable(environment.get(name)))
                .filter(folder -> folder.length() > 1)
                .toList();
        return variable -> !folders.isEmpty()
                && (OF_PYTHON.matcher(variable.getKey()).matches()
                        || folders.stream().anyMatch(variable.getValue()::contains));
    }

    private static void leaveOutUnreadable(Map<String, String> variables, Consumer<String> notices) {
        for (Map.Entry<String, String> variable : new TreeMap<>(variables).entrySet()) {
            if (!Invocation.isUtf8(variable.getKey() + variable.getValue())) {
                notices.accept(variable.getKey() + " is not UTF-8 text, so the job will not have it");
                variables.remove(variable.getKey());
            }
        }
    }

    private static void addNamed(String word, Map<String, String> environment, Map<String, String> variables) {
        Matcher form = FORM.matcher(word.contains("=") ? word.stripLeading() : word.strip());
        if (!form.matches()) {
            throw Refusal.malformed("--export takes NAME, NAME=VALUE, ALL or NONE, not " + Excerpt.of(word)
                    + "; for a value with a comma, set the variable and export it by name");
        }
        String name = form.group(1);
        String function = "BASH_FUNC_" + name + "%%";
        if (form.group(2) != null) {
            variables.put(name, form.group(2));
        } else if (environment.containsKey(name) || environment.containsKey(function)) {
            String found = environment.containsKey(name) ? name : function;
            variables.put(found, Invocation.requireUtf8("the variable " + name, environment.getOrDefault(found, "")));
        } else {
            throw Refusal.malformed(name + " is not in your environment; export it in your shell, or write --export "
                    + name + "=VALUE");
        }
    }
}
