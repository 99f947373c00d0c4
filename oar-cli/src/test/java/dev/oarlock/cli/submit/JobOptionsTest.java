package dev.oarlock.cli.submit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.server.web.RestRequest;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import picocli.CommandLine.Model.CommandSpec;

class JobOptionsTest {
    private static final Map<String, String> SPELLED_OTHERWISE = Map.of(
            "resource", "resources", "export", "environment", "array_param_file", "param_file", "anterior", "after");

    /** So that a new option cannot be forgotten there. */
    @Test
    void restTakesEveryOptionOfAJob() {
        List<String> keys = CommandSpec.forAnnotatedObject(new JobOptions()).options().stream()
                .filter(option -> !option.hidden())
                .map(option -> option.longestName().substring(2).replace('-', '_'))
                .map(key -> SPELLED_OTHERWISE.getOrDefault(key, key))
                .toList();

        assertThat(RestRequest.KEYS).containsAll(keys);
    }
}
