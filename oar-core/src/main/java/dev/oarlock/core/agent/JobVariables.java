package dev.oarlock.core.agent;

import java.util.regex.Pattern;

/** The names of the variables that Oarlock gives a job. */
public final class JobVariables {
    /** Lists, with blanks between them, the other variables that Oarlock has set for this job, so that no other job inherits them. */
    public static final String LIST = "OAR_JOB_VARIABLES";

    private static final Pattern RESERVED = Pattern.compile(
            "OAR_(JOB_?ID|ARRAY_?(ID|INDEX)|JOB_(NAME|TYPES|WALLTIME|WALLTIME_SECONDS|LEG|VARIABLES|GPUS)|PROJECT_NAME|USER|DIR"
                    + "|NODE_?FILE|FILE_NODES|RESOURCE_(PROPERTIES_)?FILE|(O_)?WORKDIR|WORKING_DIRECTORY|STDOUT|STDERR|SCRIPT_(COPY|FILE)"
                    + "|NODE_(COUNT|RANK|NAME)|GPU_(COUNT|UUIDS)|INPUT_\\w+)|PWD|TMPDIR|CUDA_VISIBLE_DEVICES|CUDA_DEVICE_ORDER");

    private JobVariables() {}

    /** Whether it describes the job or its node, so that no value of the user's can take its place. */
    public static boolean isReserved(String name) {
        return RESERVED.matcher(name).matches();
    }

    /** A job's own, below those that the kernel hands out by itself. */
    public static String portOf(long job) {
        return Long.toString(20_000 + job % 10_000);
    }
}
