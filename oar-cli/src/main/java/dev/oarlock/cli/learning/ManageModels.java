package dev.oarlock.cli.learning;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.cli.output.Columns;
import dev.oarlock.core.text.Dates;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.policies.learned.ModelFile;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.learning.Models;
import dev.oarlock.server.view.QueueView;
import dev.oarlock.wire.link.Background;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "model",
        description = "List the learned models, or add one that oarsim train made.",
        footer = {
            "  oar model site --add site.model            then: oarqueue --change default --policy site",
            "  oar model site                             how it was trained, and on what",
            "  oar model site --save site.model           for oarsim --model site=site.model"
        })
public final class ManageModels extends ServerCommand {

    @Parameters(arity = "0..1", paramLabel = "NAME", description = "What queues call it, as a policy.")
    private @Nullable String name;

    @Option(names = "--add", paramLabel = "FILE", description = "Add it, or replace the model that has the name.")
    private @Nullable String added;

    @Option(names = "--save", paramLabel = "FILE", description = "Write it to a file.")
    private @Nullable String saved;

    @Option(names = "--remove", description = "Remove it.")
    private boolean remove;

    @Override
    public CompletableFuture<Integer> run(Session session) {
        Models models = server().models();
        long actions = countGiven(added != null, saved != null, remove);
        if (actions > (name == null ? 0 : 1)) {
            throw Refusal.malformed("give a name and one of --add, --save and --remove, as in: site --add site.model");
        }
        if (name == null) {
            return list(session, models);
        }
        String model = name;
        Caller caller = caller(session);
        if (added != null) {
            String file = added;
            CompletableFuture<Void> stored = session.readFile(file, ModelFile.MOST_BYTES)
                    .thenAcceptAsync(bytes -> models.add(caller, model, file, bytes), Background::run);
            return say(session, stored, done -> "The policy " + model + " is now " + file);
        }
        if (saved != null) {
            return session.writeFile(saved, ModelFile.write(models.get(model)), false)
                    .thenApply(done -> 0);
        }
        if (remove) {
            CompletableFuture<Void> removed =
                    CompletableFuture.runAsync(() -> models.remove(caller, model), Background::run);
            return say(session, removed, done -> "Removed the model " + model);
        }
        session.println(models.get(model).notes());
        return RelayCommand.exit(0);
    }

    private CompletableFuture<Integer> list(Session session, Models models) {
        List<QueueView> queues = service().cluster().queues();
        return Columns.print(
                session,
                List.of("MODEL", "ALGORITHM", "ADDED", "QUEUES"),
                models.list().stream()
                        .map(stored -> List.of(
                                stored.name(),
                                stored.model().algorithm(),
                                stored.addedAt() == 0
                                        ? "shipped"
                                        : Dates.text(
                                                stored.addedAt(),
                                                session.invocation().zone()),
                                queues.stream()
                                        .filter(queue -> queue.policy().equals(stored.name()))
                                        .map(QueueView::name)
                                        .collect(Collectors.joining(",")))),
                "there is no model");
    }
}
