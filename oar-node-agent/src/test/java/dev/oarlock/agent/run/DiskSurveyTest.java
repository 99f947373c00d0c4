package dev.oarlock.agent.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class DiskSurveyTest {
    private static final DiskSurvey<String> EARLIER = new DiskSurvey<>(130, Map.of("staged", 170L, "writer", 60L));

    @Test
    void theJobThatGrowsIsBlamedAndNotTheOneThatHoldsMost() {
        assertThat(new DiskSurvey<>(90, Map.of("staged", 170L, "writer", 100L)).fillerSince(EARLIER))
                .contains("writer");
    }

    @Test
    void nobodyIsBlamedForWhatIsWrittenElsewhere() {
        assertThat(new DiskSurvey<>(0, Map.of("staged", 170L, "writer", 61L)).fillerSince(EARLIER))
                .isEmpty();
    }
}
