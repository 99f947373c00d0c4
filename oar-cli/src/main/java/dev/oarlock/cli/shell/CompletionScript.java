package dev.oarlock.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.wire.relay.RelayCommand;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "completion",
        description = "Print what makes bash or zsh complete options, job ids, queues and properties.",
        footer = {
            "  source <(oar completion bash)     in ~/.bashrc",
            "  source <(oar completion zsh)      in ~/.zshrc, after compinit"
        })
public final class CompletionScript implements Callable<Integer> {
    @Parameters(paramLabel = "bash|zsh", description = "The shell.")
    private String shell = "";

    private final Supplier<List<Supplier<RelayCommand>>> catalog;

    public CompletionScript(Supplier<List<Supplier<RelayCommand>>> catalog) {
        this.catalog = catalog;
    }

    @Override
    public Integer call() throws IOException {
        if (!shell.matches("bash|zsh")) {
            throw Refusal.malformed("there is completion for bash and zsh, not for " + Excerpt.of(shell));
        }
        String names = catalog.get().stream()
                .map(command -> command.get().name())
                .filter(name -> name.startsWith("oar") && !name.equals("oarsh"))
                .collect(Collectors.joining(" "));
        try (InputStream script = Objects.requireNonNull(getClass().getResourceAsStream("complete." + shell))) {
            System.out.print(new String(script.readAllBytes(), UTF_8).replace("COMMANDS", names));
        }
        return 0;
    }
}
