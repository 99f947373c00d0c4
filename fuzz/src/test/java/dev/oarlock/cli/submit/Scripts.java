package dev.oarlock.cli.submit;

import picocli.CommandLine.Model.CommandSpec;

/** Opens the readers of this package to the fuzzer. */
public final class Scripts {
    private static final CommandSpec COMMAND = CommandSpec.forAnnotatedObject(new Oarsub());
    private static final CommandSpec ALLOWED = CommandSpec.forAnnotatedObject(new JobOptions());

    private Scripts() {}

    public static void readScript(byte[] bytes) {
        Directive.scan("script", bytes, COMMAND, ALLOWED);
    }

    public static void readParameters(byte[] bytes) {
        ParameterFile.parse("parameters", bytes, 1000);
    }
}
