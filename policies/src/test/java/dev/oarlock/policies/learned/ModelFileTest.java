package dev.oarlock.policies.learned;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oarlock.core.text.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;

class ModelFileTest {
    private static final Model MODEL = new ShippedPolicy.Ppo().model();
    private static final byte[] BYTES = ModelFile.write(MODEL);

    @Test
    void aModelIsReadBackAsItWas() {
        Model read = ModelFile.read("m", BYTES);
        assertThat(read.algorithm()).isEqualTo("ppo");
        assertThat(read.notes()).isEqualTo(MODEL.notes());
        assertThat(read.jobs().parameters()).isEqualTo(MODEL.jobs().parameters());
        assertThat(read.runTimes().parameters()).isEqualTo(MODEL.runTimes().parameters());
        assertThat(read.nodes().layout()).isEqualTo(MODEL.nodes().layout());
    }

    @Test
    void aModelOfTheFirstReleaseOpensWhole() throws IOException {
        try (InputStream in = Model.class.getResourceAsStream("dqn-1.0.0.model")) {
            byte[] bytes = in.readAllBytes();
            Model old = ModelFile.read("m", bytes);
            assertThat(old.runTimes()).isNull();
            assertThat(ModelFile.write(old)).isEqualTo(bytes);
        }
    }

    @Test
    void theShippedModelsCreditTheirDataAndLeaveOutTheNonCommercialLog() {
        for (Model model : List.of(MODEL, new ShippedPolicy.Dqn().model())) {
            assertThat(model.notes())
                    .contains("Lars Malinowsky", "Ake Sandgren", "Alibaba", "Microsoft")
                    .doesNotContain("SDSC");
        }
    }

    @Test
    void anyCutOrChangedByteIsRefused() {
        for (int at = 0; at < BYTES.length; at += at < 100 ? 1 : 97) {
            byte[] changed = BYTES.clone();
            changed[at] ^= 4;
            for (byte[] bytes : List.of(changed, Arrays.copyOf(BYTES, at))) {
                refused(bytes, at < "Oarlock model\n".length() ? "m is not a model" : "m is damaged");
            }
        }
    }

    @Test
    void aSoundFileThatThisReleaseCannotRunIsRefusedWithTheCause() {
        refused(rewritten("model\n\0\0\0\2", "model\n\0\0\0\3"), "m is in version 3 of the model format");
        refused(
                rewritten("walltime-linear", "walltime-square"),
                "input 2 is 'walltime-square' there, and 'walltime-linear' here");
        refused(rewritten("RELU", "GELU"), "m is damaged");

        float[] weights = MODEL.jobs().parameters();
        weights[5] = Float.NaN;
        Network broken = new Network(MODEL.jobs().layout(), weights);
        refused(ModelFile.write(new Model("ppo", "", broken, MODEL.nodes(), null)), "it has the weight NaN");
    }

    /** With its checksum made right again. */
    private static byte[] rewritten(String old, String changed) {
        byte[] bytes = new String(BYTES, ISO_8859_1).replace(old, changed).getBytes(ISO_8859_1);
        CRC32 sum = new CRC32();
        sum.update(bytes, 0, bytes.length - Integer.BYTES);
        return ByteBuffer.wrap(bytes)
                .putInt(bytes.length - Integer.BYTES, (int) sum.getValue())
                .array();
    }

    private static void refused(byte[] bytes, String cause) {
        assertThatThrownBy(() -> ModelFile.read("m", bytes))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining(cause);
    }
}
