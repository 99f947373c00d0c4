package dev.oarlock.server.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.core.request.Request;
import dev.oarlock.core.text.Dates;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.request.Dependency;
import dev.oarlock.server.request.JobArray;
import dev.oarlock.server.request.JobProgram;
import dev.oarlock.server.request.JobRequest;
import dev.oarlock.server.request.JobRequestBuilder;
import dev.oarlock.server.rig.Rig;
import dev.oarlock.server.service.Amendments;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.server.state.IdCounters;
import dev.oarlock.server.state.JobRecord;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;

/** Users and an administrator who do anything at all. Whatever is refused was a fair thing to try. */
final class RandomUse {
    private static final List<Caller> USERS = List.of(Rig.ANN, Rig.BOB, new Caller("eve", false, ZoneOffset.UTC));
    private static final List<String> SHAPES = List.of(
            "core=1",
            "core=1",
            "core=3",
            "core=10",
            "host=1",
            "host=2",
            "host=2/core=2",
            "cpu=1",
            "rack=1/host=2/core=1",
            "gpu=1",
            "gpu=0.25",
            "gpu=0.6/core=1",
            "host=1/gpu=2",
            "host=1/gpu=1,cores_per_host=5",
            "core=1,mem=20G",
            "{rack='a'}/core=2+{rack='b'}/host=1/core=1",
            "host=BEST",
            "core=BESTHALF",
            "host=1/core=ALL",
            "core=1+matlab=1");

    private final Rig rig;
    private final Random random;

    RandomUse(Rig rig, Random random) {
        this.rig = rig;
        this.random = random;
    }

    void act() {
        try {
            if (random.nextInt(100) < 70 || rig.state().jobs().isEmpty()) {
                rig.submit(pick(USERS), submission());
            } else {
                change(pick(rig.state().jobs().all()));
            }
        } catch (Refusal refusal) {
            assertThat(refusal.kind()).isNotIn(Refusal.Kind.UNAVAILABLE, Refusal.Kind.MALFORMED);
        }
    }

    private void change(JobRecord job) {
        SchedulerService service = rig.service();
        List<Long> ids = List.of(job.id());
        CompletableFuture<?> answer = switch (random.nextInt(11)) {
            case 0 -> service.control().delete(Rig.ADMIN, ids);
            case 1 -> service.control().hold(Rig.ADMIN, ids, true);
            case 2, 3 -> service.control().resume(Rig.ADMIN, ids);
            case 4 -> service.control().promote(Rig.ADMIN, ids);
            case 5, 6 -> {
                long seconds = random.nextInt(200) - 50L;
                yield service.walltimes().change(Rig.ADMIN, job.id(), old -> old + seconds);
            }
            case 9 -> service.control().requeue(Rig.ADMIN, ids);
            case 10 ->
                service.retries()
                        .retry(
                                pick(USERS),
                                1 + random.nextInt((int) job.id()),
                                true,
                                Amendments.JobEdit.NONE,
                                notice -> {});
            case 7 ->
                service.amendments()
                        .amend(
                                Rig.ADMIN,
                                ids,
                                new Amendments.JobEdit(
                                        List.of(request()),
                                        Optional.empty(),
                                        Optional.of(pick(List.of("default", "fast"))),
                                        null),
                                notice -> {});
            default ->
                service.submissions()
                        .resubmit(
                                pick(USERS),
                                1 + random.nextInt((int) job.id()),
                                Amendments.JobEdit.NONE,
                                "",
                                notice -> {});
        };
        rig.get(answer);
    }

    private JobRequestBuilder submission() {
        String command = "sleep " + random.nextInt(250) + "; exit " + (chance(15) ? 1 : 0);
        JobProgram program =
                Rig.program(command).checkpointSeconds(chance(30) ? 5L : null).build();
        JobRequestBuilder job = JobRequest.of(program)
                .alternatives(chance(15) ? List.of(request(), request()) : List.of(request()))
                .project(pick(List.of("vision", "speech")))
                .queue(chance(25) ? "fast" : "");
        if (chance(12)) {
            return job.reservedFor(rig.now() + random.nextInt(600))
                    .types(chance(20) ? List.of("container") : List.of());
        }
        long last = rig.state().counters().last(IdCounters.Kind.JOB);
        if (chance(20) && last > 0) {
            List<Long> parent = List.of(Math.max(1, last - random.nextInt(8)));
            job = job.dependencies(
                    Dependency.on(List.of(Dependency.Milestone.values()).get(random.nextInt(4)), parent));
        }
        return job.types(types())
                .held(chance(4))
                .array(chance(12) ? new JobArray(2 + random.nextInt(5), List.of(), random.nextInt(3)) : JobArray.NONE);
    }

    private List<String> types() {
        List<JobRecord> containers = rig.state().jobs().all().stream()
                .filter(job -> job.types().container())
                .toList();
        List<String> types = new ArrayList<>();
        switch (random.nextInt(16)) {
            case 0 -> types.add("besteffort");
            case 1, 2 -> types.addAll(List.of("besteffort", "idempotent"));
            case 3 -> types.add("container");
            case 4, 5 ->
                types.addAll(
                        containers.isEmpty()
                                ? List.of()
                                : List.of("inner=" + pick(containers).id()));
            case 6, 7 -> types.add("timesharing=user,*");
            case 8 -> types.add("placeholder=course");
            case 9 -> types.add("allowed=course");
            case 10 -> types.add("noop");
            default -> {}
        }
        if (chance(20)) {
            types.add("requeue");
        }
        if (chance(15)) {
            types.add(pick(List.of("postpone=", "deadline=", "expire="))
                    + Dates.text(rig.now() + random.nextInt(900), ZoneOffset.UTC));
        }
        return types;
    }

    private Request request() {
        return Request.parse(pick(SHAPES), notice -> {}).withWalltime(20 + random.nextInt(280));
    }

    private boolean chance(int percent) {
        return random.nextInt(100) < percent;
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
