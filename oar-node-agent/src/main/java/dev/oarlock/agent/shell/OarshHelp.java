package dev.oarlock.agent.shell;

import dev.oarlock.wire.relay.Parsers;
import dev.oarlock.wire.relay.Version;

/** What {@code oarsh --help} runs where no agent answers. */
public final class OarshHelp {
    private OarshHelp() {}

    public static void main(String[] arguments) {
        if (arguments[0].equals("-V") || arguments[0].equals("--version")) {
            System.out.println(Version.LINE);
        } else {
            Parsers.create(new Oarsh(() -> {
                        throw new IllegalStateException("there is no agent in this process");
                    }))
                    .usage(System.out);
        }
    }
}
