package dev.oarlock.policies.learned;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32;

/**
 * A model as bytes, in the encodings of {@link DataOutputStream}: a line that names the format, its version, the
 * algorithm, the notes, the network for jobs, that for nodes, from version 2 that for run times, and a CRC-32 of all
 * that. A network is the names of its features, its layout and its parameters. Nothing in a file is ever run.
 */
public final class ModelFile {
    public static final int MOST_BYTES = 4 << 20;

    private static final byte[] MAGIC = "Oarlock model\n".getBytes(UTF_8);
    private static final int VERSION = 2;
    private static final int LONGEST_NOTES = 16_000;

    /** Far beyond what training gives, and too small for any score to overflow. */
    private static final float LARGEST_PARAMETER = 1e4f;

    private ModelFile() {}

    public static byte[] write(Model model) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.write(MAGIC);
            Network runTimes = model.runTimes();
            out.writeInt(runTimes == null ? 1 : VERSION);
            out.writeUTF(model.algorithm());
            out.writeUTF(model.notes()
                    .substring(0, Math.min(LONGEST_NOTES, model.notes().length())));
            for (Judge.Question question : Judge.Question.values()) {
                write(Model.features(question), model.network(question), out);
            }
            if (runTimes != null) {
                write(Model.RUN_FEATURES, runTimes, out);
            }
            out.writeInt(checksum(bytes.toByteArray(), bytes.size()));
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return bytes.toByteArray();
    }

    private static void write(List<String> features, Network network, DataOutputStream out) throws IOException {
        Network.Layout layout = network.layout();
        out.writeUTF(String.join(",", features.subList(0, layout.features())));
        out.writeBoolean(layout.encoder());
        out.writeUTF(layout.activation().name());
        out.writeByte(layout.hidden().size());
        for (int width : layout.hidden()) {
            out.writeShort(width);
        }
        for (float parameter : network.parameters()) {
            out.writeFloat(parameter);
        }
    }

    /** Refuses, under the name given, whatever this release cannot run exactly as it was trained. */
    public static Model read(String name, byte[] bytes) {
        if (bytes.length < MAGIC.length || !Arrays.equals(bytes, 0, MAGIC.length, MAGIC, 0, MAGIC.length)) {
            throw Refusal.malformed(name + " is not a model; give the file that oarsim train --out wrote");
        }
        int end = bytes.length - Integer.BYTES;
        try (DataInputStream in =
                new DataInputStream(new ByteArrayInputStream(bytes, MAGIC.length, bytes.length - MAGIC.length))) {
            int version = in.readInt();
            if (ByteBuffer.wrap(bytes).getInt(end) != checksum(bytes, end)) {
                throw damaged(name, "its checksum is wrong, so it was cut short or changed");
            }
            if (version < 1 || version > VERSION) {
                throw Refusal.malformed(name + " is in version " + version + " of the model format, and this release"
                        + " reads versions 1 to " + VERSION + "; train it again with this release's oarsim");
            }
            Model model = new Model(
                    in.readUTF(),
                    in.readUTF(),
                    network(name, Model.features(Judge.Question.JOB), in),
                    network(name, Model.features(Judge.Question.NODE), in),
                    version == 1 ? null : network(name, Model.RUN_FEATURES, in));
            if (in.available() != Integer.BYTES
                    || model.nodes().layout().encoder()
                    || (model.runTimes() != null && model.runTimes().layout().encoder())) {
                throw damaged(name, "it holds more than a model");
            }
            return model;
        } catch (IOException | IllegalArgumentException unreadable) {
            throw damaged(name, "its networks are incomplete");
        }
    }

    private static Network network(String name, List<String> given, DataInputStream in) throws IOException {
        List<String> features = List.of(in.readUTF().split(",", -1));
        requireFirstOf(name, features, given);
        boolean encoder = in.readBoolean();
        Network.Activation activation = Network.Activation.valueOf(in.readUTF());
        List<Integer> hidden = new ArrayList<>();
        for (int layers = in.readUnsignedByte(); layers > 0; layers--) {
            hidden.add(in.readUnsignedShort());
        }
        Network.Layout layout = new Network.Layout(features.size(), encoder, hidden, activation);
        float[] parameters = new float[layout.parameters()];
        for (int at = 0; at < parameters.length; at++) {
            parameters[at] = in.readFloat();
            if (!(Math.abs(parameters[at]) <= LARGEST_PARAMETER)) {
                throw damaged(name, "it has the weight " + parameters[at]);
            }
        }
        return new Network(layout, parameters);
    }

    /** A model does without the inputs that were added after it was trained. */
    private static void requireFirstOf(String name, List<String> trained, List<String> given) {
        for (int at = 0; at < trained.size(); at++) {
            String expected = Excerpt.of(trained.get(at));
            String actual = at < given.size() ? Excerpt.of(given.get(at)) : "nothing";
            if (!expected.equals(actual)) {
                throw Refusal.malformed(name + " was trained on other features: input " + (at + 1) + " is " + expected
                        + " there, and " + actual + " here; train it again with this release's oarsim");
            }
        }
    }

    private static Refusal damaged(String name, String cause) {
        return Refusal.malformed(name + " is damaged: " + cause + "; copy it again, or train it again");
    }

    private static int checksum(byte[] bytes, int length) {
        CRC32 sum = new CRC32();
        sum.update(bytes, 0, length);
        return (int) sum.getValue();
    }
}
