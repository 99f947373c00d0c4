package dev.oarlock.sim.learn;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Divides a workload in order of time: so many jobs to train on, so many to validate on, and the rest held out. */
public record Split(int training, int validation) {
    private static final Pattern PART = Pattern.compile("\\s*(\\d{1,9})\\s*(%?)\\s*");
    private static final int FEWEST = 20;

    /** Reads two counts or percentages of a total, as in {@code 60%,10%}. */
    public static Split parse(String typed, int total) {
        List<Matcher> parts =
                Arrays.stream(typed.split(",", -1)).map(PART::matcher).toList();
        if (parts.size() != 2 || !parts.stream().allMatch(Matcher::matches)) {
            throw Refusal.malformed("--split is " + Excerpt.of(typed)
                    + "; give the jobs for training and for validation, as in 60%,10% or 3000,1000");
        }
        // In hundredths of a job, so that 60% and 10% end just where 70% does.
        long[] sizes = parts.stream()
                .mapToLong(
                        part -> Long.parseLong(part.group(1)) * (part.group(2).isEmpty() ? 100 : total))
                .toArray();
        long training = sizes[0] / 100;
        long validation = (sizes[0] + sizes[1]) / 100 - training;
        if (training + validation > total || Math.min(training, validation) < FEWEST) {
            throw Refusal.malformed("--split " + typed + " takes " + training + " jobs for training and " + validation
                    + " for validation, of " + total + "; each needs " + FEWEST
                    + " at least, so give a longer history or another split");
        }
        return new Split((int) training, (int) validation);
    }

    <T> List<T> training(List<T> all) {
        return all.subList(0, training);
    }

    <T> List<T> validation(List<T> all) {
        return all.subList(training, training + validation);
    }

    <T> List<T> heldOut(List<T> all) {
        return all.subList(training + validation, all.size());
    }
}
