package dev.oarlock.core.workload;

import dev.oarlock.core.persistent.LongTree;

/** An immutable multiset of numbers, such as array ids or times. */
record LongMultiset(LongTree<Counted> tree) {
    static final LongMultiset EMPTY = new LongMultiset(LongTree.empty());

    record Counted(long number, int times) {}

    /** Zero stands for no number, and is not counted. */
    LongMultiset plus(long number, int change) {
        if (number == 0) {
            return this;
        }
        int times = of(number) + change;
        return new LongMultiset(times == 0 ? tree.without(number) : tree.with(number, new Counted(number, times)));
    }

    int of(long number) {
        Counted counted = tree.get(number);
        return counted == null ? 0 : counted.times;
    }

    /** The least number above this one, or {@code Long.MAX_VALUE}. */
    long after(long number) {
        Counted counted = tree.after(number);
        return counted == null ? Long.MAX_VALUE : counted.number;
    }
}
