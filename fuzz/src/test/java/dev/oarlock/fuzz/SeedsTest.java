package dev.oarlock.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Locale;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SeedsTest {
    /** A seed that is refused would teach the fuzzer nothing. Those named fault-* once found one, and may be. */
    @ParameterizedTest
    @EnumSource(Target.class)
    void everySeedIsTakenAndEveryPartOfOneIsTakenOrRefused(Target target) throws IOException {
        File[] seeds = new File("seeds", target.name().toLowerCase(Locale.ROOT)).listFiles();
        assertThat(seeds).isNotEmpty();
        for (File seed : seeds) {
            byte[] whole = Files.readAllBytes(seed.toPath());
            assertThat(target.takers(whole))
                    .as("readers that take %s", seed)
                    .isGreaterThanOrEqualTo(seed.getName().startsWith("fault-") ? 0 : 1);
            for (int length = 0; length < whole.length; length += 1 + whole.length / 50) {
                target.takers(Arrays.copyOf(whole, length));
            }
        }
    }
}
