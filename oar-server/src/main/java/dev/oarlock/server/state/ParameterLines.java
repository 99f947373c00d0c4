package dev.oarlock.server.state;

import java.util.List;

/** The parameters of the jobs of one instalment of an array, or no lines for an array that has none. */
public record ParameterLines(List<String> lines) {
    public ParameterLines {
        lines = List.copyOf(lines);
    }

    public long bytes() {
        return lines.stream().mapToLong(Footprint::bytesOf).sum();
    }
}
