package dev.oarlock.core.agent;

/**
 * The script that a job's command starts with, as it was at the submission.
 *
 * @param path as the script is to see it, so perhaps relative to the job's directory
 * @param wordEnd where the word that names it ends in the command
 * @param packed its text, with Unix line ends, through gzip and Base64
 */
public record KeptScript(String path, int wordEnd, String packed) {}
