package dev.oarlock.cli.submit;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The submitter's variables that {@code --export} passes on. */
final class Exports {
    private static final Pattern FORM = Pattern.compile("([A-Za-z_]\\w*)(?:=(.*))?", Pattern.DOTALL);

    /** These describe the submitting shell or its own job, and would be wrong in the new one. */
    private static final Pattern LOCAL = Pattern.compile(
            "OAR_.*|PWD|OLDPWD|SHLVL|_|HOSTNAME|TMPDIR|CUDA_VISIBLE_DEVICES|XDG_RUNTIME_DIR|DBUS_SESSION_BUS_ADDRESS");

    private Exports() {}

    static Map<String, String> select(List<String> typed, Map<String, String> environment, Consumer<String> notices) {
        Map<String, String> variables = new HashMap<>();
        if (typed.stream().anyMatch(word -> word.strip().equals("ALL"))) {
            variables.putAll(environment);
            variables.keySet().removeIf(LOCAL.asMatchPredicate());
        }
        for (String word : typed) {
            Matcher form = FORM.matcher(word.strip());
            if (!form.matches()) {
                throw Refusal.malformed("--export takes NAME, NAME=VALUE or ALL, not " + Excerpt.of(word)
                        + "; for a value with a comma, set the variable and export it by name");
            }
            String name = form.group(1);
            String value = form.group(2) != null ? form.group(2) : environment.get(name);
            if (value != null) {
                variables.put(name, value);
            } else if (!name.equals("ALL") && !name.equals("NONE")) {
                notices.accept(name + " is not in your environment, so the job will not have it");
            }
        }
        return variables;
    }
}
