package dev.oarlock.cli.backup;

import dev.oarlock.cli.backend.Backend;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;

@Command(
        name = "backup",
        description = "Back the database up now, into the server's backup_folder, and print the file's name.",
        footer = "  scp \"$(oar backup)\" vault:    take one, and keep it elsewhere")
public final class BackUp implements RelayCommand {
    private final Backend backend;

    public BackUp(Backend backend) {
        this.backend = backend;
    }

    @Override
    public CompletableFuture<Integer> run(Session session) {
        return backend.server().backups().take(backend.caller(session)).thenApply(taken -> {
            session.println(taken.file().toString());
            return 0;
        });
    }
}
