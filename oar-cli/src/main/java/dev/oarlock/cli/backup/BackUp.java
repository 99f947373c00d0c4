package dev.oarlock.cli.backup;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.wire.relay.Session;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;

@Command(
        name = "backup",
        description = "Back the database up now, into the server's backup_folder, and print the file's name.",
        footer = "  scp \"$(oar backup)\" vault:    take one, and keep it elsewhere")
public final class BackUp extends ServerCommand {

    @Override
    public CompletableFuture<Integer> run(Session session) {
        return server().backups().take(caller(session)).thenApply(taken -> {
            session.println(taken.file().toString());
            return 0;
        });
    }
}
