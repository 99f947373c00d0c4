package dev.oarlock.cli.slurm.submit;

import dev.oarlock.core.job.Notification;
import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns {@code --mail-type} and {@code --mail-user} into a value of {@code oarsub --notify}. */
final class MailOptions {
    private MailOptions() {}

    /** Null for no mail. */
    static @Nullable String notification(SlurmOptions options, String user) {
        String tags = Stream.ofNullable(options.text(SlurmOption.MAIL_TYPE))
                .flatMap(list -> Stream.of(list.split(",", -1)))
                .flatMap(MailOptions::tags)
                .distinct()
                .map(Notification.Tag::name)
                .collect(Collectors.joining(","));
        String address = Objects.requireNonNullElse(Absence.unlessEmpty(options.text(SlurmOption.MAIL_USER)), user);
        return tags.isEmpty()
                ? null
                : "[" + tags + "]mail:" + (address.contains("@") ? address : address + "@localhost");
    }

    private static Stream<Notification.Tag> tags(String occasion) {
        return switch (occasion.strip().toUpperCase(Locale.ROOT)) {
            case "NONE" -> Stream.empty();
            case "BEGIN" -> Stream.of(Notification.Tag.RUNNING);
            case "END" -> Stream.of(Notification.Tag.END, Notification.Tag.ERROR);
            case "FAIL", "TIME_LIMIT", "INVALID_DEPEND" -> Stream.of(Notification.Tag.ERROR);
            case "REQUEUE" -> Stream.of(Notification.Tag.INFO);
            case "ALL" -> Stream.of(Notification.Tag.values());
            default ->
                throw Refusal.impossible("--mail-type cannot be " + Excerpt.of(occasion)
                        + "; give BEGIN, END, FAIL, REQUEUE, TIME_LIMIT, ALL or NONE");
        };
    }
}
