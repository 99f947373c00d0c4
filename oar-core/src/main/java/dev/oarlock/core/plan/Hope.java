package dev.oarlock.core.plan;

import java.util.List;

/**
 * Tells when a cycle may stop. It keeps one cohort that might still start now, and looks for another only when that one
 * fails, so each cohort is ruled out once.
 */
final class Hope {
    private final Round round;
    private final List<Turn> turns;
    private int turn;
    private int candidate;
    private int checkedAt = -1;

    Hope(Round round, List<Turn> turns) {
        this.round = round;
        this.turns = turns;
    }

    /** Whether any job might start that the plan of this turn could matter to. */
    boolean remains(int current) {
        if (turn < current) {
            moveTo(current, 0);
        }
        // Best-effort jobs take no notice of what is set aside for later.
        while (turn < turns.size()
                && turns.get(turn).bestEffort() == turns.get(current).bestEffort()) {
            List<Candidate> candidates = turns.get(turn).candidates();
            if (candidate == candidates.size()) {
                moveTo(turn + 1, 0);
            } else if (isAlive(candidates.get(candidate))) {
                return true;
            } else {
                moveTo(turn, candidate + 1);
            }
        }
        return false;
    }

    private boolean isAlive(Candidate witness) {
        boolean alive =
                witness.next != null && !witness.stuck && (checkedAt == round.changes() || round.mayStart(witness));
        checkedAt = round.changes();
        return alive;
    }

    private void moveTo(int newTurn, int newCandidate) {
        turn = newTurn;
        candidate = newCandidate;
        checkedAt = -1;
    }
}
