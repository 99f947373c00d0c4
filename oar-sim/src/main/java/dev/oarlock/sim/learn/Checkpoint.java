package dev.oarlock.sim.learn;

import com.fasterxml.jackson.databind.DeserializationFeature;
import dev.oarlock.core.json.Json;
import dev.oarlock.core.text.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The saved state of a training after a round, from which it can resume. DQN's replay buffer is left out, and fills
 * again.
 *
 * @param identity the recipe and the sources, which must be the same to go on
 * @param average the running mean of the model, as a model file: it is what gets validated
 * @param best the model file that did best on validation so far
 * @param seconds spent so far
 */
@SuppressWarnings("ArrayRecordComponent") // It is only written and read.
record Checkpoint(
        String identity,
        int round,
        double seconds,
        List<TrainableNetwork.SavedState> networks,
        byte[] average,
        byte[] best,
        List<Trainer.Point> curve) {

    static Optional<Checkpoint> read(Path file, String identity) {
        if (!Files.exists(file)) {
            return Optional.empty();
        }
        Checkpoint found;
        try {
            found = Json.reader()
                    .with(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
                    .readValue(file.toFile(), Checkpoint.class);
        } catch (IOException unreadable) {
            throw Refusal.malformed(file + " cannot be read as a checkpoint; delete it to train from the start");
        }
        if (found == null || !found.identity.equals(identity)) {
            throw Refusal.conflict(
                    file + " is from a training with other options or other jobs; give the same ones to go on, or"
                            + " delete it to train from the start");
        }
        return Optional.of(found);
    }

    void write(Path file) throws IOException {
        AtomicFile.write(file, Json.writer().writeValueAsBytes(this));
    }
}
