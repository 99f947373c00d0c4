package dev.oarlock.core.json;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

class JsonTest {
    /** Jackson's own limits on reading are 50,000 characters for a key and 20 million for a text. */
    @Test
    void readsBackALongKeyAndALongText() throws IOException {
        Map<String, String> written = Map.of("k".repeat(50_001), "v".repeat(20_000_001));

        Map<?, ?> fromText = Json.reader().readValue(Json.text(written), Map.class);
        Map<?, ?> fromBytes =
                Json.snakeCaseReader().readValue(Json.snakeCaseWriter().writeValueAsBytes(written), Map.class);

        assertThat(fromText.equals(written)).as("read from text").isTrue();
        assertThat(fromBytes.equals(written)).as("read from bytes").isTrue();
    }

    record Sample(int coresPerSocket) {}

    @Test
    void eachNamingKeepsItsOwnKeys() throws IOException {
        assertThat(Json.text(new Sample(8))).isEqualTo("{\"coresPerSocket\":8}");
        assertThat(Json.snakeCaseWriter().writeValueAsString(new Sample(8))).isEqualTo("{\"cores_per_socket\":8}");
    }
}
