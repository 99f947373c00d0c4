package dev.oarlock.cli.shell;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.wire.relay.Printable;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/**
 * What every shell asks at a Tab. It prints the end of the line that is being completed, and then a line for each
 * candidate, with a tab before its description. Without a server it still knows the commands and their options.
 */
@Command(name = "complete", hidden = true)
public final class Complete extends ServerCommand implements Callable<Integer> {
    private final Supplier<List<Supplier<RelayCommand>>> catalog;
    private @Nullable Completer completer;

    @Parameters(paramLabel = "LINE", description = "The command line, up to the cursor.")
    private String line = "";

    public Complete(Supplier<List<Supplier<RelayCommand>>> catalog) {

        this.catalog = catalog;
    }

    @Override
    public CompletableFuture<Integer> run(Session session) {
        session.print(answer(new ArgumentValues(service(), session.user())));
        return RelayCommand.exit(0);
    }

    @Override
    public Integer call() {
        System.out.print(answer(new ArgumentValues(null, "")));
        return 0;
    }

    private String answer(ArgumentValues values) {
        if (completer == null) {
            completer = new Completer(catalog.get());
        }
        Completer.Answer answer = completer.complete(line, values);
        StringBuilder text = new StringBuilder(Printable.line(answer.fragment())).append('\n');
        answer.candidates()
                .forEach((word, about) -> text.append(word)
                        .append('\t')
                        .append(Printable.line(about))
                        .append('\n'));
        return text.toString();
    }
}
