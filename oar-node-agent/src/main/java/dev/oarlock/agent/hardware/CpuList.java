package dev.oarlock.agent.hardware;

import java.util.Collection;
import java.util.NavigableSet;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Parses and formats a set of CPUs in the kernel's notation, such as {@code 0-3,8,10-11}. */
final class CpuList {
    private CpuList() {}

    static NavigableSet<Integer> parse(String text) {
        NavigableSet<Integer> cpus = new TreeSet<>();
        for (String range : text.strip().split(",", -1)) {
            if (!range.isEmpty()) {
                String[] ends = range.split("-", 2);
                IntStream.rangeClosed(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]))
                        .forEach(cpus::add);
            }
        }
        return cpus;
    }

    static String format(Collection<Integer> cpus) {
        NavigableSet<Integer> all = new TreeSet<>(cpus);
        StringJoiner text = new StringJoiner(",");
        for (int first : all) {
            if (!all.contains(first - 1)) {
                int last = first;
                while (all.contains(last + 1)) {
                    last++;
                }
                text.add(last == first ? Integer.toString(first) : first + "-" + last);
            }
        }
        return text.toString();
    }
}
