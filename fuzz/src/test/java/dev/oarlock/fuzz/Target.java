package dev.oarlock.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.cli.slurm.SlurmTimes;
import dev.oarlock.cli.slurm.SlurmWording;
import dev.oarlock.cli.slurm.query.Formats;
import dev.oarlock.cli.slurm.submit.BatchScripts;
import dev.oarlock.cli.submit.Scripts;
import dev.oarlock.core.agent.FromAgent;
import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.job.JobTypes;
import dev.oarlock.core.job.Notification;
import dev.oarlock.core.job.Signal;
import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.slurm.HostList;
import dev.oarlock.core.text.Dates;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.policies.learned.ModelFile;
import dev.oarlock.server.config.Settings;
import dev.oarlock.server.request.ArrayIndices;
import dev.oarlock.sim.trace.InputLines;
import dev.oarlock.sim.trace.NodeList;
import dev.oarlock.sim.trace.Trace;
import dev.oarlock.wire.link.Address;
import dev.oarlock.wire.link.Codec;
import dev.oarlock.wire.link.ForwardedMessage;
import dev.oarlock.wire.link.HandshakeReply;
import dev.oarlock.wire.link.JoinToken;
import dev.oarlock.wire.link.OpeningMessage;
import java.io.ByteArrayInputStream;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.zip.CRC32;

/** Each kind of input, with its readers. A reader may take an input or refuse it; anything else is a fault. */
public enum Target {
    REQUEST(text(Language::request)),
    FILTER(text(Language::filter)),
    SCRIPT(Scripts::readScript, Scripts::readParameters),
    VALUE(
            text(typed -> JobTypes.parse(typed.lines().toList(), ZoneOffset.UTC, Target.NOW)),
            text(typed -> Dates.parseSpan(typed, ZoneId.of("Europe/Paris"), Target.NOW)),
            text(Walltime::parse),
            text(Signal::parse),
            text(Notification::parse),
            text(JoinToken::parse),
            text(typed -> Address.parse(typed, 1))),
    SBATCH(BatchScripts::read),
    SLURM(
            text(SlurmTimes::limit),
            text(typed -> SlurmTimes.futureDate(typed, ZoneId.of("Europe/Paris"), Target.NOW)),
            text(typed -> assertThat(HostList.expand(HostList.fold(HostList.expand(typed))))
                    .isEqualTo(HostList.expand(typed))),
            text(ArrayIndices::parse),
            text(SlurmWording::of),
            text(Formats::readLetters),
            text(Formats::readNames),
            text(Formats::readUpdate)),
    SETTINGS(text(file -> Settings.personal(Path.of("/"), file))),
    CLUSTER(text(ClusterFile::parse), bytes -> NodeList.of(lines(bytes)).setup()),
    RELAY(Relayer::say),
    MESSAGE(
            message(FromAgent.class),
            message(ToAgent.class),
            message(OpeningMessage.class),
            message(HandshakeReply.class),
            message(ForwardedMessage.class)),
    TRACE(bytes -> Trace.read(lines(bytes), Language.NODES, ZoneOffset.UTC)),
    MODEL(bytes -> ModelFile.read("input", bytes), bytes -> ModelFile.read("input", sealed(bytes)));

    private static final long NOW = 1_800_000_000;
    private static Target chosen;

    @SuppressWarnings("ImmutableEnumChecker") // It is never changed.
    private final List<Consumer<byte[]>> readers;

    @SafeVarargs
    Target(Consumer<byte[]>... readers) {
        this.readers = List.of(readers);
    }

    public static void fuzzerInitialize(String[] arguments) {
        chosen = valueOf(arguments[0].toUpperCase(Locale.ROOT));
    }

    public static void fuzzerTestOneInput(byte[] input) {
        chosen.takers(input);
    }

    /** How many of the readers take the input. */
    int takers(byte[] input) {
        int takers = 0;
        for (Consumer<byte[]> reader : readers) {
            try {
                reader.accept(input);
                takers++;
            } catch (Refusal refusal) {
                assertThat(refusal.getMessage()).isNotBlank();
            }
        }
        return takers;
    }

    private static Consumer<byte[]> text(Consumer<String> reader) {
        return bytes -> reader.accept(new String(bytes, UTF_8));
    }

    /** With the right checksum, which a fuzzer would never find. */
    private static byte[] sealed(byte[] bytes) {
        CRC32 sum = new CRC32();
        sum.update(bytes);
        return ByteBuffer.allocate(bytes.length + Integer.BYTES)
                .put(bytes)
                .putInt((int) sum.getValue())
                .array();
    }

    private static InputLines lines(byte[] bytes) {
        return new InputLines("input", new ByteArrayInputStream(bytes));
    }

    private static <T> Consumer<byte[]> message(Class<T> kind) {
        Codec<T> codec = new Codec<>(kind);
        return bytes -> {
            try {
                codec.decode(bytes);
            } catch (ProtocolException e) {
                throw Refusal.malformed(e.getMessage());
            }
        };
    }
}
