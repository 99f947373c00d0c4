package dev.oarlock.server.config;

import dev.oarlock.core.cluster.HoldBack;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.request.Memory;
import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.text.SettingsText;
import dev.oarlock.core.workload.FairShare;
import java.time.Duration;
import java.time.ZoneId;

/**
 * What the site tells the planner.
 *
 * @param jobsPerGpu how many may share one, or 0 for any number
 * @param wakeSeconds how long a sleeping node needs before it can run jobs
 * @param policyTimeLimit for one queue in one cycle
 */
public record PlanningSettings(
        FairShare fairShare,
        HoldBack holdBack,
        int jobsPerGpu,
        long wakeSeconds,
        Duration policyTimeLimit,
        EnergySettings energy,
        DataSettings data,
        ZoneId zone) {
    static PlanningSettings read(SettingsText text) {
        FairShare usual = FairShare.DEFAULT;
        return new PlanningSettings(
                new FairShare(
                        text.get("fairshare_half_life", Walltime::parse).orElse(usual.halfLife()),
                        text.decimal("fairshare_project_weight", usual.projectWeight(), 0, 1),
                        text.get("fairshare_ageing", Walltime::parse).orElse(usual.ageing()),
                        (int) text.whole("fairshare_depth", usual.depth(), 1, Integer.MAX_VALUE),
                        usual.weights()),
                new HoldBack(
                        (int) text.whole("hold_back_cores_per_gpu", 0, 0, 1024),
                        text.get("hold_back_memory_per_gpu", Memory::parseMb).orElse(0L)),
                (int) text.whole("jobs_per_gpu", 0, 0, Pool.WHOLE_GPU),
                text.whole("wake_seconds", 300, 0, 24 * 3600),
                Duration.ofSeconds(text.whole("policy_time_limit_seconds", 5, 1, 3600)),
                EnergySettings.read(text),
                DataSettings.read(text),
                AccountingSettings.zone(text));
    }
}
