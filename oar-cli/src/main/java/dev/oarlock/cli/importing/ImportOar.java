package dev.oarlock.cli.importing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.importing.ImportReport;
import dev.oarlock.server.importing.Importer;
import dev.oarlock.server.importing.OarAddress;
import dev.oarlock.wire.link.Background;
import dev.oarlock.wire.relay.Printable;
import dev.oarlock.wire.relay.Session;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "import",
        description =
                "Read an OAR 2 database: its resources, properties, queues, history and waiting jobs, with their ids."
                        + " OAR's database is not changed. Run again, it adds what is new.",
        footer = {
            "  oar import --dry-run                        what /etc/oar/oar.conf names",
            "  oar import --history-only --next-id 5000000 while OAR still runs",
            "  oar import 'jdbc:postgresql://db/oar?user=oar_ro&password=SECRET'"
        })
public final class ImportOar extends ServerCommand {
    private static final int LONGEST_FILE = 1 << 20;

    @Parameters(
            arity = "0..1",
            paramLabel = "SOURCE",
            description = "OAR's oar.conf (default: /etc/oar/oar.conf), or a JDBC URL.")
    private String source = "/etc/oar/oar.conf";

    @Option(names = "--dry-run", description = "Say what would be imported, and change nothing.")
    private boolean dryRun;

    @Option(names = "--history-only", description = "Leave the waiting jobs to OAR.")
    private boolean historyOnly;

    @Option(
            names = "--next-id",
            paramLabel = "N",
            description = "Number this cluster's own jobs from N, to leave room for OAR's later ones.")
    private long nextId;

    @Override
    public CompletableFuture<Integer> run(Session session) {
        Caller caller = caller(session);
        caller.checkAdministrator("import OAR's database");
        if (nextId < 0 || nextId > Integer.MAX_VALUE) {
            throw Refusal.malformed("--next-id takes a job id up to " + Integer.MAX_VALUE + ", not " + nextId);
        }
        Importer.Options options = new Importer.Options(dryRun, historyOnly, nextId, caller.zone());
        AtomicBoolean wanted = new AtomicBoolean(true);
        session.onClose(() -> wanted.set(false));
        Consumer<String> notices = notice -> {
            session.notice(notice);
            session.flush();
        };
        return address(session, source)
                .thenApplyAsync(
                        address -> {
                            ImportReport report =
                                    server().importer().run(caller, address, options, notices, wanted::get);
                            report.lines(options.dryRun()).forEach(line -> session.println(Printable.line(line)));
                            return 0;
                        },
                        Background::run);
    }

    private static CompletableFuture<OarAddress> address(Session session, String source) {
        return source.startsWith("jdbc:") || source.contains("://")
                ? CompletableFuture.completedFuture(OarAddress.ofUrl(source))
                : session.readFile(source, LONGEST_FILE)
                        .thenApply(bytes -> OarAddress.ofConfiguration(source, new String(bytes, UTF_8)));
    }
}
