package dev.oarlock.sim;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.oarlock.sim.command.Terminal;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.stream.Stream;

/** One run of the command. */
record Oarsim(int status, String out, String err) {
    /** The arguments are the words of the text, then the rest as they are. */
    static Oarsim run(String words, Object... more) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        Terminal terminal = new Terminal(
                InputStream.nullInputStream(), new PrintWriter(out), new PrintWriter(err), false, ZoneOffset.UTC);
        String[] arguments = Stream.concat(
                        Arrays.stream(words.split(" ")), Arrays.stream(more).map(String::valueOf))
                .toArray(String[]::new);
        return new Oarsim(Main.run(terminal, arguments), out.toString(), err.toString());
    }

    String output() {
        assertThat(status).as(err).isZero();
        return out;
    }

    JsonNode json() throws IOException {
        return new ObjectMapper().readTree(output());
    }
}
