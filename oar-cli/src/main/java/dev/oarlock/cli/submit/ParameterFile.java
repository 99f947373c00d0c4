package dev.oarlock.cli.submit;

import dev.oarlock.core.text.Refusal;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** Reads an array's parameter file, which has a line for each job. The line is added to the command, and the job's shell splits it into words. */
final class ParameterFile {
    private ParameterFile() {}

    static List<String> parse(String source, byte[] contents, int mostJobs) {
        List<String> parameters = new ArrayList<>();
        Iterator<String> lines = UserText.lines(source, contents);
        for (int number = 1; lines.hasNext(); number++) {
            String line = UserText.withoutComment(lines.next());
            if (line.isEmpty()) {
                continue;
            }
            if (parameters.size() == mostJobs) {
                throw Refusal.pastLimit(
                        source + " has more lines than the limit of " + mostJobs + " jobs in one array; split it");
            }
            try {
                check(line);
            } catch (Refusal refusal) {
                throw UserText.at(source, number, refusal.getMessage());
            }
            parameters.add(line);
        }
        if (parameters.isEmpty()) {
            throw Refusal.malformed(source + " has no parameters; write one line for each job");
        }
        return parameters;
    }

    private static void check(String line) {
        UserText.requireReadable(line);
        String bare = UserText.bare(line);
        if (bare.contains("'") || bare.contains("\"")) {
            throw Refusal.malformed("a quote is not closed; close it, or put a backslash before it");
        }
        // A spreadsheet's rows, which the shell would take for several commands.
        if (bare.contains(";") && bare.chars().noneMatch(Character::isWhitespace)) {
            throw Refusal.malformed("a semicolon would end the command; separate the parameters with blanks");
        }
    }
}
