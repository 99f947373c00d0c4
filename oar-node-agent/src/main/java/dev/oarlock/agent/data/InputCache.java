package dev.oarlock.agent.data;

import dev.oarlock.core.agent.CacheReport;
import dev.oarlock.core.data.Bytes;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One node's cache of job inputs, copied from shared storage. Every use begins by listing the source as the job's
 * owner, which proves both that they may read it and that it has not changed. So users can share a copy.
 */
final class InputCache {
    private static final Logger LOG = LoggerFactory.getLogger(InputCache.class);

    /** Bounds a report to the server. */
    private static final int MOST_COPIES = 1000;

    /** Above the point at which the health check drains a node, should the spool share the disk. */
    private static final long DISK_KEPT_FREE = 256 * Bytes.MB;

    /** A user can stop the process that reads for them, which must not hold up another for long. */
    private static final Duration LONGEST_STALL = Duration.ofMinutes(1);

    private static final String AGENT_USER = System.getProperty("user.name");

    private final String node;
    private final CacheFolder disk;
    private final SourceReader sources;
    private final Consumer<CacheReport> reports;
    private final long limit;
    private final long prefetchSpeed;
    private final RateLimiter pace;
    private final RateLimiter prefetchPace;
    private final List<CachedCopy> copies;
    private Set<String> wanted = Set.of();
    private int copyingForRuns;
    private long bytesPerSecond;
    private long copiedBytes;
    private long reusedBytes;

    InputCache(String node, Path folder, CacheSettings settings, SourceReader sources, Consumer<CacheReport> reports)
            throws IOException {
        this.node = node;
        this.sources = sources;
        this.reports = reports;
        disk = new CacheFolder(folder);
        copies = disk.found();
        limit = settings.limit().orElse(disk.diskBytes() / 2);
        prefetchSpeed = settings.prefetchSpeed();
        pace = new RateLimiter(settings.copySpeed().orElse(Long.MAX_VALUE));
        prefetchPace = new RateLimiter(prefetchSpeed);
    }

    /** Returns the folder of a complete copy. A run keeps it, and its owner may enter it, until {@link #release}. */
    Path obtain(StagingTask task, String path) throws IOException, InterruptedException {
        SourceReader.Survey survey = survey(task, path);
        disk.awaitSweep();
        List<CachedCopy> evicted = new ArrayList<>();
        CachedCopy copy = claim(task, path, survey, evicted);
        if (!isMaking(task, copy)) {
            return copy.folder;
        }
        boolean made = false;
        try {
            evicted.forEach(old -> CacheFolder.remove(old.folder));
            fill(task, copy);
            made = true;
        } finally {
            if (!made) {
                CacheFolder.remove(copy.folder);
            }
            finish(task, copy, made);
        }
        return copy.folder;
    }

    SourceReader.Survey survey(StagingTask task, String path) throws IOException, InterruptedException {
        SourceReader.Survey survey = sources.survey(task, path, limit);
        if (survey.bytes() > limit) {
            throw new IOException("it is larger than the node's cache of " + Bytes.text(limit)
                    + " (cache_size); read it where it is, or split it");
        }
        return survey;
    }

    private synchronized boolean isMaking(StagingTask task, CachedCopy copy) {
        return task.equals(copy.maker);
    }

    /** A complete copy, or one that the task is to make once the evicted are gone from the disk. */
    private synchronized CachedCopy claim(
            StagingTask task, String path, SourceReader.Survey survey, List<CachedCopy> evicted)
            throws IOException, InterruptedException {
        boolean forRun = task.run() != null;
        Set<CachedCopy> stalled = new HashSet<>();
        while (true) {
            task.check();
            CachedCopy same = copies.stream()
                    .filter(copy ->
                            copy.path().equals(path) && copy.label.stamp().equals(survey.stamp()))
                    .filter(copy -> copy.maker == null || !stalled.contains(copy))
                    .findFirst()
                    .orElse(null);
            if (same != null && (same.maker == null || !forRun)) {
                reusedBytes += forRun ? same.bytes() : 0;
                use(task, same);
                return same;
            } else if (same != null) {
                if (!await(task, same)) {
                    stalled.add(same);
                }
            } else if (makeRoom(path, survey.bytes(), forRun, evicted)) {
                CachedCopy copy = disk.planned(path, survey);
                copy.maker = task;
                copies.add(copy);
                copyingForRuns += forRun ? 1 : 0;
                report();
                return copy;
            } else if (forRun && copies.stream().anyMatch(CachedCopy::isPrefetch)) {
                copies.stream()
                        .filter(CachedCopy::isPrefetch)
                        .forEach(copy -> cancel(Objects.requireNonNull(copy.maker), "a job needs its room"));
                wait();
            } else {
                awaitRoom(task, survey.bytes());
            }
        }
    }

    /** False if the copy has stalled. */
    private boolean await(StagingTask task, CachedCopy copy) throws IOException, InterruptedException {
        copy.waiters++;
        notifyAll();
        try {
            copy.movedAt = System.nanoTime();
            while (copy.maker != null) {
                task.check();
                long left = copy.movedAt + LONGEST_STALL.toNanos() - System.nanoTime();
                if (left <= 0) {
                    return false;
                }
                TimeUnit.NANOSECONDS.timedWait(this, left);
            }
            return true;
        } finally {
            copy.waiters--;
        }
    }

    /** Waits a while for other jobs to let go of their copies, if that would make room. */
    private void awaitRoom(StagingTask task, long bytes) throws IOException, InterruptedException {
        String run = task.run();
        long own = copies.stream()
                .filter(copy -> run != null && copy.users.containsKey(run))
                .mapToLong(CachedCopy::bytes)
                .sum();
        long others = copies.stream().mapToLong(CachedCopy::bytes).sum() - own;
        if (run == null || bytes > Math.min(limit - own, diskRoom() + others)) {
            throw new IOException(whyFull(bytes));
        }
        // Two jobs that each held a part of their inputs would wait for one another.
        long patience = own > 0 ? 0 : task.patienceNanos();
        if (patience <= 0) {
            throw new CacheFull(whyFull(bytes));
        }
        task.setWaiting(true);
        TimeUnit.NANOSECONDS.timedWait(this, patience);
        task.setWaiting(false);
    }

    /** Evicts nothing unless that makes enough room. Copies from before the source changed go in any case. */
    private boolean makeRoom(String path, long bytes, boolean forRun, List<CachedCopy> evicted) {
        List<CachedCopy> spare = copies.stream()
                .filter(copy -> copy.isIdle() && (forRun || copy.path().equals(path) || !wanted.contains(copy.path())))
                .sorted(Comparator.comparing((CachedCopy copy) -> !copy.path().equals(path))
                        .thenComparing(copy -> wanted.contains(copy.path()))
                        .thenComparingLong(copy -> copy.usedAtMillis))
                .toList();
        long lacking = bytes
                - Math.min(limit - copies.stream().mapToLong(CachedCopy::bytes).sum(), diskRoom());
        int count = 0;
        while (count < spare.size()
                && (lacking > 0
                        || copies.size() - count >= MOST_COPIES
                        || spare.get(count).path().equals(path))) {
            lacking -= spare.get(count++).bytes();
        }
        if (lacking > 0) {
            return false;
        }
        evicted.addAll(spare.subList(0, count));
        copies.removeAll(evicted);
        return true;
    }

    private long diskRoom() {
        long promised = copies.stream()
                .filter(copy -> copy.maker != null)
                .mapToLong(copy -> copy.bytes() - copy.written)
                .sum();
        return disk.freeBytes() - DISK_KEPT_FREE - promised;
    }

    private String whyFull(long bytes) {
        long inUse = copies.stream()
                .filter(copy -> !copy.isIdle())
                .mapToLong(CachedCopy::bytes)
                .sum();
        return "it needs " + Bytes.text(bytes) + ", and "
                + (inUse + bytes > limit
                        ? "jobs are using " + Bytes.text(inUse) + " of the node's cache of " + Bytes.text(limit)
                                + " (cache_size)"
                        : "the disk of the node's cache is full");
    }

    private void fill(StagingTask task, CachedCopy copy) throws IOException, InterruptedException {
        long began = System.nanoTime();
        long[] heldBack = {0};
        disk.fill(copy, sources, task, bytes -> {
            long before = System.nanoTime();
            if (giveWay(task, copy, bytes)) {
                task.sleepUntil(prefetchPace.turnFor(bytes));
                heldBack[0] += System.nanoTime() - before;
            }
            task.sleepUntil(pace.turnFor(bytes));
        });
        long nanos = System.nanoTime() - began;
        // A small copy is all overhead, and one that was mostly held back shows only its cap.
        if (copy.bytes() >= Bytes.MB && heldBack[0] < nanos / 10) {
            measured((long) (copy.bytes() * 1e9 / nanos));
        }
    }

    /** Counts a piece. Returns whether it is of a prefetch, which stands still while a job waits for another copy. */
    private synchronized boolean giveWay(StagingTask task, CachedCopy copy, int bytes)
            throws IOException, InterruptedException {
        while (copy.isPrefetch() && copyingForRuns > 0) {
            task.check();
            wait();
        }
        copy.written += bytes;
        copy.movedAt = System.nanoTime();
        copiedBytes += bytes;
        return copy.isPrefetch();
    }

    private synchronized void measured(long speed) {
        bytesPerSecond = bytesPerSecond == 0 ? speed : (bytesPerSecond + speed) / 2;
    }

    private synchronized void finish(StagingTask task, CachedCopy copy, boolean made) throws IOException {
        copy.maker = null;
        copyingForRuns -= task.run() == null ? 0 : 1;
        notifyAll();
        if (made) {
            use(task, copy);
        } else {
            copies.remove(copy);
            report();
        }
    }

    private void use(StagingTask task, CachedCopy copy) throws IOException {
        String run = task.run();
        CacheFolder.touch(copy);
        if (run != null) {
            Set<String> before = guests(copy);
            copy.users.put(run, task.user());
            admit(copy, before);
        }
        report();
    }

    private static Set<String> guests(CachedCopy copy) {
        Set<String> guests = new TreeSet<>(copy.users.values());
        guests.remove(AGENT_USER);
        return guests;
    }

    private void admit(CachedCopy copy, Set<String> before) throws IOException {
        if (!guests(copy).equals(before)) {
            sources.admit(copy.folder, guests(copy));
        }
    }

    /** For a run that an earlier agent started. */
    synchronized void keep(String run, String user, Path folder) {
        copies.stream().filter(copy -> copy.folder.equals(folder)).forEach(copy -> copy.users.put(run, user));
    }

    synchronized void release(String run) {
        for (CachedCopy copy : copies) {
            if (copy.users.containsKey(run)) {
                Set<String> before = guests(copy);
                copy.users.remove(run);
                CacheFolder.touch(copy);
                try {
                    admit(copy, before);
                } catch (IOException e) {
                    LOG.warn("Cannot close {}: {}", copy.folder, e.getMessage());
                }
            }
        }
        notifyAll();
        report();
    }

    /** A prefetch that a job has come to wait for goes on. */
    synchronized void cancel(StagingTask task, String why) {
        if (task.run() != null || copies.stream().noneMatch(copy -> task.equals(copy.maker) && copy.waiters > 0)) {
            task.cancel(why);
            notifyAll();
        }
    }

    /** The sources that planned jobs need. They are evicted last, and never for a prefetch. */
    synchronized void want(Set<String> paths) {
        wanted = paths;
    }

    synchronized long secondsToPrefetch(long bytes) {
        return bytes / (bytesPerSecond == 0 ? prefetchSpeed : Math.min(bytesPerSecond, prefetchSpeed));
    }

    synchronized void report() {
        reports.accept(new CacheReport(
                node,
                limit,
                bytesPerSecond,
                copiedBytes,
                reusedBytes,
                copies.stream().map(CachedCopy::described).toList()));
    }
}
