package dev.oarlock.core.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobStateTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            Waiting          | W | Hold toAckReservation toLaunch toError Error
            Hold             | H | Waiting toError Error
            toAckReservation | W | Waiting toError Error
            toLaunch         | L | Waiting Launching Finishing
            Launching        | L | Waiting Running Finishing
            Running          | R | Suspended Finishing
            Suspended        | S | Resuming Finishing
            Resuming         | S | Running Finishing
            Finishing        | F | Waiting Terminated Error
            toError          | E | Error
            Terminated       | T | Waiting
            Error            | E | Waiting Hold
            """)
    void allowsOnlyTheseChanges(String name, char letter, String next) {
        JobState state = JobState.parse(name);
        assertThat(state.letter()).isEqualTo(letter);
        assertThat(String.join(
                        " ",
                        Arrays.stream(JobState.values())
                                .filter(state::mayBecome)
                                .map(JobState::text)
                                .toList()))
                .isEqualTo(next);
        assertThat(state.isEnded()).isEqualTo(List.of("Terminated", "Error").contains(name));
    }
}
