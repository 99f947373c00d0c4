package dev.oarlock.cli.slurm.submit;

import dev.oarlock.cli.output.ShellWord;
import dev.oarlock.cli.slurm.SlurmWording;
import dev.oarlock.cli.submit.CallerFiles;
import dev.oarlock.cli.submit.ScriptText;
import dev.oarlock.core.agent.KeptScript;
import dev.oarlock.core.slurm.SlurmVariables;
import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.request.JobRequest;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.server.service.Submissions;
import dev.oarlock.server.view.JobView;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "sbatch",
        modelTransformer = SlurmOption.Declare.class,
        description = "Submit a script, as Slurm does. Its #SBATCH lines may hold any of these options.",
        footer = {
            "  sbatch --gres=gpu:1 -t 4:00:00 job.sh",
            "  sbatch --array=0-9%%2 --wrap 'python train.py --seed $SLURM_ARRAY_TASK_ID'"
        })
public final class Sbatch extends SubmitCommand {
    @Parameters(
            paramLabel = "[SCRIPT [ARGUMENT]...]",
            hideParamSyntax = true,
            description = "With none, the script is read from standard input.")
    private @Nullable List<String> words;

    @Override
    protected CompletableFuture<Integer> execute(Session session) {
        SlurmOptions given = typed().over(SlurmOptions.inEnvironment(session.invocation(), "SBATCH_"));
        List<String> program = program(words);
        if (session.invocation().note().matches("\\d{1,18} (NONE|SENTENCE|ID|WITH_CLUSTER)")) {
            return Receipt.remembered(session.invocation().note()).await(session, service());
        }
        String line = given.text(SlurmOption.WRAP);
        if (line != null) {
            if (!program.isEmpty()) {
                throw Refusal.malformed(
                        "--wrap takes the whole line as one word, and no script; put the line in quotes");
            }
            SlurmOptions options = given.checked();
            return submit(
                    session,
                    options,
                    new SlurmRequest(session, service(), options)
                            .batch(ShellWord.line(List.of("/bin/sh", "-c", line)), null, "wrap"));
        }
        return session.readFile(program.isEmpty() ? "-" : program.get(0), (int)
                        service().settings().limits().scriptBytes())
                .thenCompose(text -> submitScript(session, given, program, text));
    }

    private CompletableFuture<Integer> submitScript(
            Session session, SlurmOptions given, List<String> program, byte[] text) {
        String source = program.isEmpty() ? "standard input" : program.get(0);
        SlurmOptions options = given.over(BatchScript.options(source, text, parser(), session::notice))
                .checked();
        if (options.has(SlurmOption.WRAP)) {
            throw Refusal.malformed("--wrap cannot stand in a script; write the line below the options");
        }
        boolean piped = program.isEmpty() || source.matches("-|/dev/.*|/proc/.*");
        String path = piped ? "sbatch" : new CallerFiles(session).absolute(source);
        String word = ShellWord.of(path);
        KeptScript script = ScriptText.keep(path, word.length(), text)
                .orElseThrow(() -> Refusal.impossible(source + " is not a text file; run a program with --wrap"));
        String line = ShellWord.line(
                Stream.concat(Stream.of(path), program.stream().skip(1)).toList());
        return submit(
                session,
                options,
                new SlurmRequest(session, service(), options)
                        .batch(line, script, program.isEmpty() ? "sbatch" : baseName(source)));
    }

    private CompletableFuture<Integer> submit(Session session, SlurmOptions options, JobRequest request) {
        Submissions submissions = service().submissions();
        if (options.has(SlurmOption.TEST_ONLY)) {
            return submissions
                    .dryRun(caller(session), request, notices(session))
                    .thenApply(run -> {
                        session.notice(SlurmWording.of(run.plan()
                                .text(session.invocation().zone(), service().now())));
                        return 0;
                    });
        }
        Receipt.Form form = !options.has(SlurmOption.PARSABLE)
                ? options.has(SlurmOption.QUIET) ? Receipt.Form.NONE : Receipt.Form.SENTENCE
                : options.has(SlurmOption.CLUSTERS) ? Receipt.Form.WITH_CLUSTER : Receipt.Form.ID;
        return submissions
                .submit(caller(session), request, notices(session))
                .thenComposeAsync(
                        jobs -> {
                            Receipt receipt = new Receipt(jobs.firstJob(), form);
                            return options.has(SlurmOption.WAIT)
                                    ? receipt.await(session, service())
                                    : receipt.print(session);
                        },
                        session.workers());
    }

    /** What is printed of a job that is stored. */
    private record Receipt(long job, Form form) {
        enum Form {
            NONE,
            SENTENCE,
            ID,
            WITH_CLUSTER
        }

        static Receipt remembered(String note) {
            String[] parts = note.split(" ", 2);
            return new Receipt(Long.parseLong(parts[0]), Form.valueOf(parts[1]));
        }

        CompletableFuture<Integer> print(Session session) {
            session.print(
                    switch (form) {
                        case NONE -> "";
                        case SENTENCE -> "Submitted batch job " + job + "\n";
                        case ID -> job + "\n";
                        case WITH_CLUSTER -> job + ";" + SlurmVariables.CLUSTER + "\n";
                    });
            return RelayCommand.exit(0);
        }

        /** It outlasts a restart of the server. */
        CompletableFuture<Integer> await(Session session, SchedulerService service) {
            session.remember(job + " " + form);
            var unused = print(session);
            session.flush();
            session.releaseOptions();
            CompletableFuture<Optional<JobView>> ended = service.waiters().ended(job);
            session.onClose(() -> ended.cancel(false));
            return ended.thenApply(failure -> failure.map(Receipt::status).orElse(0));
        }

        /** As in Slurm, it is 1 for a script that a signal has ended. */
        private static int status(JobView failed) {
            int waitStatus = Absence.orZero(failed.waitStatus());
            return Math.max(1, waitStatus >> 8);
        }
    }
}
