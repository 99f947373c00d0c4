package dev.oarlock.cli.split;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.wire.relay.Printable;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The {@code oarsplit} command. It runs in a JVM of the caller's own, since it reads and writes their files. */
@Command(
        name = "oarsplit",
        description = "Cut a CSV file, a JSON Lines file or a folder into even shards. It needs no server.",
        footer = {
            "  oarsplit clicks.csv --shards 8 --key user --out parts      each user's rows in one shard",
            "  oarsplit docs.jsonl --shards 8 --by bytes --out parts      in order, and even in size",
            "  oarsplit images --weights 1,1,2 --key stem --out parts     a.jpg stays with a.json"
        })
public final class Oarsplit implements RelayCommand, Callable<Integer> {
    @Parameters(paramLabel = "FILE", description = "The file, or the folder of files.")
    private Path input = Path.of("");

    @Option(
            names = {"-n", "--shards"},
            paramLabel = "N",
            description = "How many shards to make.")
    private @Nullable Integer shards;

    @Option(
            names = {"-o", "--out"},
            paramLabel = "DIR",
            required = true,
            description = "A new or empty folder for shard-0001.csv and the others.")
    private Path out = Path.of("");

    @Option(
            names = {"-k", "--key"},
            paramLabel = "COLUMN",
            description = "Keep together the rows that agree in this column or field. For a folder: stem or folder.")
    private @Nullable String key;

    @Option(names = "--split-heavy", description = "Let a key that is too heavy for one shard run over into others.")
    private boolean splitHeavy;

    @Option(
            names = "--weights",
            paramLabel = "W,W...",
            description = "The shards' sizes relative to each other, for nodes of different speeds.")
    private @Nullable String weights;

    @Option(
            names = "--by",
            paramLabel = "rows|bytes",
            description = "What to even out (default: rows). For a folder: files or bytes (default: bytes).")
    private @Nullable String by;

    @Option(
            names = "--separator",
            paramLabel = "CHARACTER",
            description = "That of a CSV file, or tab (default: the one of , ; | and tab that fits).")
    private @Nullable String separator;

    @Option(
            names = "--header",
            paramLabel = "LINE",
            description = "Where a CSV file's header is. With 0 it has none, and --key is a column's number.")
    private @Nullable Integer header;

    @Option(names = "--link", description = "Make hard links to a folder's files, and no copies.")
    private boolean link;

    @Option(
            names = {"-f", "--force"},
            description = "Replace the shards that are in DIR.")
    private boolean force;

    /** The server opens no file for a user, so bin/oar never sends this command there. */
    @Override
    public CompletableFuture<Integer> run(Session session) {
        throw Refusal.malformed("this reads your files, so the server does not run it; run bin/oarsplit itself");
    }

    @Override
    public Integer call() {
        try {
            split(line -> System.out.println(line), notice -> System.err.println("oarsplit: " + notice));
            return 0;
        } catch (Refusal refusal) {
            // It may quote the names of files and columns.
            throw new Refusal(refusal.kind(), Printable.line(refusal.getMessage()));
        }
    }

    void split(Consumer<String> lines, Consumer<String> notices) {
        ShardProportions shares = shares();
        if (input.toString().isEmpty() || out.toString().isEmpty()) {
            throw Refusal.malformed("an empty word names no file; give the input, and a folder with --out");
        }
        if (splitHeavy && key == null) {
            throw Refusal.malformed("--split-heavy is about keys; name the column with --key");
        }
        try {
            SplitReport report = write(source(notices), shares);
            report.lines().forEach(lines);
            report.notices().forEach(notices);
        } catch (NoSuchFileException missing) {
            throw Refusal.malformed("there is no " + missing.getFile());
        } catch (AccessDeniedException denied) {
            throw Refusal.malformed("you have no permission for " + denied.getFile());
        } catch (FileAlreadyExistsException inTheWay) {
            throw Refusal.malformed(inTheWay.getFile() + " is not a folder; name another with --out");
        } catch (IOException failure) {
            throw Refusal.malformed("cannot split " + input + " into " + out + ": " + failure.getMessage()
                    + (link ? "; --link needs both on one file system, and files that are yours" : ""));
        }
    }

    private ShardProportions shares() {
        if (weights == null) {
            if (shards == null) {
                throw Refusal.malformed("say how many shards to make, as in --shards 8");
            }
            return ShardProportions.even(shards);
        }
        ShardProportions shares = ShardProportions.weighted(List.of(weights.split(",", -1)));
        if (shards != null && shards != shares.count()) {
            throw Refusal.malformed("--weights has " + SplitReport.count(shares.count(), "number")
                    + ", and --shards is " + shards + "; give one for each shard");
        }
        return shares;
    }

    private SplitSource source(Consumer<String> notices) throws IOException {
        BasicFileAttributes kind = Files.readAttributes(input, BasicFileAttributes.class);
        if (kind.isDirectory()) {
            refuseCsvOptions("a folder");
            return new FolderSource(input, key, link);
        }
        if (!kind.isRegularFile()) {
            throw Refusal.malformed(input + " cannot be read twice; save it to a file first");
        }
        if (link) {
            throw Refusal.malformed("--link is for a folder, and " + input + " is a file");
        }
        TextFile file = TextFile.open(input);
        if (JsonLinesSource.suits(file)) {
            refuseCsvOptions("JSON Lines");
            return new JsonLinesSource(file, key, notices);
        }
        CsvLayout layout = CsvLayout.of(file, new CsvLayout.UserChoices(separator(), header, key));
        if (layout.header().line() > 1 && header == null) {
            notices.accept("the header is line " + layout.header().line() + ", and what is above it is left out");
        }
        return new CsvFileSource(file, layout, notices);
    }

    private void refuseCsvOptions(String what) {
        if (separator != null || header != null) {
            throw Refusal.malformed("--separator and --header are for CSV, and " + input + " is " + what);
        }
    }

    private @Nullable Character separator() {
        if (separator == null) {
            return null;
        }
        if (separator.equalsIgnoreCase("tab") || separator.equals("\\t")) {
            return '\t';
        }
        if (!separator.matches("[\\p{ASCII}&&[^\"\r\n]]")) {
            throw Refusal.malformed(
                    "--separator is " + Excerpt.of(separator) + "; give one character, as in ';', or tab");
        }
        return separator.charAt(0);
    }

    private SplitReport write(SplitSource source, ShardProportions shares) throws IOException {
        boolean folder = source instanceof FolderSource;
        ShardMeasure measure =
                by != null ? ShardMeasure.named(by, source.noun()) : folder ? ShardMeasure.BYTES : ShardMeasure.COUNT;
        try (PendingOutput output = new PendingOutput(out, input, force)) {
            Runtime.getRuntime().addShutdownHook(new Thread(output::stop));
            boolean inOrder = key == null && !folder;
            KeyWeights keyWeights = new KeyWeights(inOrder ? 2 : KeyWeights.USUAL_KEYS, measure, shares.count());
            source.count(keyWeights, output);
            if (keyWeights.items() == 0) {
                throw Refusal.malformed(input + " has no " + source.noun() + "s");
            }
            ShardPacking packing = inOrder
                    ? ShardPacking.inOrder(keyWeights.weights(), shares)
                    : splitHeavy
                            ? ShardPacking.cuttingHeavy(keyWeights.weights(), shares)
                            : ShardPacking.whole(keyWeights.weights(), shares);
            ShardAssigner assigner = new ShardAssigner(keyWeights, packing, shares.count());
            source.distribute(assigner, output);
            if (!assigner.hasAssignedWhatWasCounted()) {
                throw SplitSource.changed(input);
            }
            output.publish();
            return new SplitReport(source, keyWeights, assigner, shares, key != null, !inOrder && !splitHeavy);
        }
    }
}
