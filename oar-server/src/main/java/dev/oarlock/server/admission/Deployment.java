package dev.oarlock.server.admission;

import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.filter.Vocabulary;
import dev.oarlock.core.request.Group;
import dev.oarlock.core.request.Level;
import dev.oarlock.core.request.RequestBinder;
import dev.oarlock.core.text.Refusal;
import java.util.stream.Stream;

/** What admission asks of a deploy job: whole nodes, among those that the site lets users install a system on. */
public final class Deployment {
    private static final Filter DEPLOYABLE = Filter.parse("deploy = 'YES'");

    private Deployment() {}

    public static Application admit(Application job, Vocabulary vocabulary, RequestBinder binder) {
        if (!job.types().deploy()) {
            return job;
        }
        if (job.types().cosystem() || job.types().timesharing().isPresent()) {
            throw new Refusal(
                    Refusal.Kind.ADMISSION,
                    "a deploy job has its nodes to itself; leave out -t cosystem and -t timesharing");
        }
        if (!job.alternatives().stream()
                .flatMap(request -> request.groups().stream())
                .allMatch(group -> binder.isTokens(group) || takesWholeNodes(group))) {
            throw new Refusal(Refusal.Kind.ADMISSION, "a deploy job takes whole nodes; ask for them, as in: -l host=2");
        }
        if (!vocabulary.properties().containsKey("deploy")) {
            throw Refusal.impossible(
                    "no node is open to deploy jobs; an administrator opens one by giving it the property deploy=YES");
        }
        return job.asking(job.alternatives(), job.filter().and(vocabulary.bind(DEPLOYABLE, notice -> {})));
    }

    private static boolean takesWholeNodes(Group group) {
        return group.coresPerHost() == 0
                && group.memoryMbPerHost() == 0
                && Stream.of(Level.CPU, Level.CORE, Level.GPU)
                        .allMatch(level -> group.level(level).isEmpty());
    }
}
