package dev.oarlock.server.store;

import dev.oarlock.core.site.Access;
import dev.oarlock.core.site.Members;
import dev.oarlock.core.workload.Boost;
import dev.oarlock.core.workload.Budget;
import dev.oarlock.core.workload.Entitlements;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** The tables of the {@link Rules} that say who may use what: members, groups, budgets and passing weights. */
final class EntitlementTables {
    private static final RecordTable<MembersRow> MEMBERS = RecordTable.of("site_members", MembersRow.class);
    private static final RecordTable<DefaultRow> DEFAULTS = RecordTable.of("default_project", DefaultRow.class);
    private static final RecordTable<GroupsRow> GROUPS = RecordTable.of("user_groups", GroupsRow.class);
    private static final RecordTable<BudgetRow> BUDGETS = RecordTable.of("budget", BudgetRow.class);
    private static final RecordTable<GpuWeightRow> GPU_WEIGHTS = RecordTable.of("gpu_weight", GpuWeightRow.class);
    private static final RecordTable<Boost> BOOSTS = RecordTable.of("fairshare_boost", Boost.class);

    record MembersRow(String kind, String name, List<String> userNames, List<String> groupNames) {}

    record DefaultRow(String userName, String project) {}

    record GroupsRow(String userName, List<String> groupNames) {}

    record GpuWeightRow(String gpuModel, double weight) {}

    record BudgetRow(
            long id,
            String userName,
            String project,
            double gpuHours,
            Budget.@Nullable Renewal renewal,
            @Nullable String firstDay,
            @Nullable String lastDay,
            boolean demotes) {
        static BudgetRow of(Budget budget) {
            return new BudgetRow(
                    budget.id(),
                    budget.user(),
                    budget.project(),
                    budget.gpuHours(),
                    budget.per(),
                    budget.firstDay(),
                    budget.lastDay(),
                    budget.demotes());
        }

        Budget budget() {
            return new Budget(id, userName, project, gpuHours, renewal, firstDay, lastDay, demotes);
        }
    }

    private EntitlementTables() {}

    static void write(RuleTables.RuleChange change) {
        change.replace(
                MEMBERS,
                rules -> Stream.concat(
                        rows("project", rules.access().projects()),
                        rows("queue", rules.access().queues())));
        change.replace(DEFAULTS, rules -> RuleTables.rows(rules.access().defaultProjects(), DefaultRow::new));
        change.replace(GROUPS, rules -> RuleTables.rows(rules.entitlements().groups(), GroupsRow::new));
        change.replace(BUDGETS, rules -> rules.entitlements().budgets().stream().map(BudgetRow::of));
        change.replace(
                GPU_WEIGHTS, rules -> RuleTables.rows(rules.entitlements().gpuWeights(), GpuWeightRow::new));
        change.replace(BOOSTS, rules -> rules.entitlements().boosts().stream());
    }

    private static Stream<MembersRow> rows(String kind, Map<String, Members> named) {
        return RuleTables.rows(named, (name, members) -> new MembersRow(kind, name, members.users(), members.groups()));
    }

    static Access access(Handle handle) {
        return new Access(
                members(handle, "project"),
                DEFAULTS.all(handle).stream().collect(Collectors.toMap(DefaultRow::userName, DefaultRow::project)),
                members(handle, "queue"));
    }

    private static Map<String, Members> members(Handle handle, String kind) {
        return MEMBERS.where(handle, "kind = ?", kind).stream()
                .collect(Collectors.toMap(MembersRow::name, row -> new Members(row.userNames(), row.groupNames())));
    }

    /** The time zone is a setting, and so is not read here. */
    static Entitlements entitlements(Handle handle) {
        return Entitlements.NONE
                .with()
                .budgets(BUDGETS.all(handle).stream().map(BudgetRow::budget).toList())
                .gpuWeights(GPU_WEIGHTS.all(handle).stream()
                        .collect(Collectors.toMap(GpuWeightRow::gpuModel, GpuWeightRow::weight)))
                .boosts(BOOSTS.all(handle))
                .groups(GROUPS.all(handle).stream()
                        .collect(Collectors.toMap(GroupsRow::userName, GroupsRow::groupNames)))
                .build();
    }
}
