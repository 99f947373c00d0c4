package dev.oarlock.server.state;

/**
 * What was submitted. The jobs of an array share one, and it never changes: an amended job gets a new one.
 *
 * @param name empty if the job has none
 * @param firstJob the id of the first job that was submitted with it
 * @param arraySize how many jobs were submitted with it, or 0 for a job that is no array
 * @param commandLine the submission as it was typed, which only its owner may see
 * @param key lets a repeated submission find the first, or is empty
 */
public record Spec(
        long id,
        String user,
        String name,
        String project,
        JobDemand demand,
        JobProgram program,
        long firstJob,
        int arraySize,
        String commandLine,
        String key) {
    public Spec amended(long newId, JobDemand changed) {
        return new Spec(newId, user, name, project, changed, program, firstJob, arraySize, commandLine, "");
    }

    public boolean isArray() {
        return arraySize > 0;
    }
}
