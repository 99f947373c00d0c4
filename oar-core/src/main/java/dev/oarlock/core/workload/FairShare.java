package dev.oarlock.core.workload;

import dev.oarlock.core.text.Refusal;

/**
 * The site's settings for fair share.
 *
 * @param halfLife seconds after which past usage counts for half
 * @param projectWeight from 0 to 1: how much of a project's use, beyond a member's own, counts against that member
 * @param ageing seconds of waiting after which a job goes first, whatever its owner has used
 * @param depth how many waiting jobs of a queue get resources set aside
 */
public record FairShare(long halfLife, double projectWeight, long ageing, int depth, ShareWeights weights) {
    public static final FairShare DEFAULT = new FairShare(7 * 24 * 3600, 0.25, 3 * 24 * 3600, 1, ShareWeights.EQUAL);

    public FairShare {
        if (halfLife < 1 || ageing < 1 || depth < 1 || !(projectWeight >= 0 && projectWeight <= 1)) {
            throw Refusal.malformed(
                    "Fair share needs a half-life, an ageing time and a depth above 0, and a project weight from 0 to 1.");
        }
    }

    public FairShare with(ShareWeights changed) {
        return new FairShare(halfLife, projectWeight, ageing, depth, changed);
    }
}
