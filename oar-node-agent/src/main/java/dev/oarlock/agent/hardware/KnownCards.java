package dev.oarlock.agent.hardware;

import dev.oarlock.wire.link.Codec;
import dev.oarlock.wire.link.Secrets;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The physical GPUs that this host has had, as kept in {@code gpus.json}. One that does not answer at a start keeps its
 * place, so that it shows as drained and not as never there, the others keep their indexes, and a hung driver takes no
 * GPU from under a running job.
 */
record KnownCards(int version, List<GpuCard> cards) {
    static final String FILE = "gpus.json";
    private static final int VERSION = 1;
    private static final Logger LOG = LoggerFactory.getLogger(KnownCards.class);

    /** The cards found and those that are missed, in order of PCI address. They are remembered for the next start. */
    static List<GpuCard> complete(List<GpuCard> found, List<GpuCard> known, Path directory, DriverFiles files)
            throws IOException {
        Path file = directory.resolve(FILE);
        List<GpuCard> all = new ArrayList<>();
        for (GpuCard card : found) {
            // The matrix cannot be had while any card is lost.
            Map<String, Integer> links = new TreeMap<>(card.links());
            known.stream()
                    .filter(old -> old.uuid().equals(card.uuid()))
                    .forEach(old -> old.links().forEach(links::putIfAbsent));
            all.add(card.withLinks(links));
        }
        missed(known, found).forEach(card -> all.add(withPresentFiles(card, found, files)));
        all.sort(Comparator.comparing(GpuCard::bus));
        if (!all.equals(known)) {
            Files.createDirectories(directory);
            Secrets.save(file, new Codec<>(KnownCards.class).encode(new KnownCards(VERSION, all)));
        }
        return all;
    }

    /** Each new card stands in for one that is gone: the one that had its slot, or else any. */
    private static List<GpuCard> missed(List<GpuCard> known, List<GpuCard> found) {
        List<GpuCard> gone = without(known, found);
        int moved = 0;
        for (GpuCard fresh : without(found, known)) {
            moved += gone.removeIf(card -> card.bus().equals(fresh.bus())) ? 0 : 1;
        }
        return gone.subList(Math.min(moved, gone.size()), gone.size());
    }

    static List<GpuCard> without(List<GpuCard> cards, List<GpuCard> others) {
        List<GpuCard> left = new ArrayList<>(cards);
        others.forEach(other -> left.removeIf(card -> card.uuid().equals(other.uuid())));
        return left;
    }

    /** After a reboot the minor number that a card had may be another's, so the driver is asked again. */
    private static GpuCard withPresentFiles(GpuCard card, List<GpuCard> found, DriverFiles files) {
        boolean slotTaken = found.stream().anyMatch(other -> other.bus().equals(card.bus()));
        List<DeviceFile> own = slotTaken ? List.of() : files.ofCard(card.bus());
        List<GpuDevice> devices = card.devices().stream()
                .map(gpu -> !own.isEmpty() && gpu.files().containsAll(own) ? gpu : gpu.withFiles(own))
                .toList();
        return card.withDevices(devices);
    }

    static List<GpuCard> read(Path directory) throws IOException {
        Path file = directory.resolve(FILE);
        if (!Files.exists(file)) {
            return List.of();
        }
        try {
            KnownCards known = new Codec<>(KnownCards.class).decode(Files.readAllBytes(file));
            if (known.version() == VERSION) {
                return known.cards();
            }
            LOG.warn("{} is of another release, so the GPUs that answer now replace it", file);
        } catch (ProtocolException e) {
            LOG.warn("{} is damaged, so the GPUs that answer now replace it", file);
        }
        return List.of();
    }
}
