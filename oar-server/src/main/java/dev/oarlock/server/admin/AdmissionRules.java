package dev.oarlock.server.admin;

import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.admission.Admission;
import dev.oarlock.server.admission.AdmissionContext;
import dev.oarlock.server.decision.Transaction;
import dev.oarlock.server.state.AdmissionRule;
import dev.oarlock.server.state.IdCounters;
import dev.oarlock.server.state.Rules;
import dev.oarlock.server.view.AdmissionRuleView;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The declarative admission rules. They act on jobs that are submitted or changed from now on. */
public final class AdmissionRules {
    private static final int MOST_RULES = 1000;
    private static final int LONGEST_ACTION = 64 << 10;

    private final AuditedChanges changes;

    /** What to set. Whatever is absent stays, or for a new rule is empty, with priority 0 and enabled. */
    public record RuleEdit(
            Optional<Integer> priority,
            Optional<Boolean> enabled,
            Optional<String> condition,
            Optional<String> action,
            Optional<String> message) {}

    AdmissionRules(AuditedChanges changes) {
        this.changes = changes;
    }

    public CompletableFuture<AdmissionRuleView> add(RuleEdit change) {
        return changes.controller().decide(tx -> {
            if (tx.state().rules().admission().size() >= MOST_RULES) {
                throw Refusal.pastLimit(
                        "there would be more rules than the limit of " + MOST_RULES + "; join some with IN or OR");
            }
            return put(
                    tx,
                    "add admission rule",
                    new AdmissionRule(tx.nextId(IdCounters.Kind.RULE), 0, true, null, "", null),
                    change);
        });
    }

    public CompletableFuture<AdmissionRuleView> change(long id, RuleEdit change) {
        return changes.controller()
                .decide(tx ->
                        put(tx, "change admission rule", tx.state().rules().admissionRule(id), change));
    }

    public CompletableFuture<Void> remove(long id) {
        return changes.change(tx -> {
            Rules rules = tx.state().rules();
            AdmissionRule rule = rules.admissionRule(id);
            tx.put(rules.withAdmission(AuditedChanges.without(rules.admission(), rule::equals)));
            changes.audit(tx, "remove admission rule", id, rule.text());
        });
    }

    /** Why a rule probably does not do what was meant. */
    public CompletableFuture<Optional<String>> doubtAbout(long id) {
        return changes.controller()
                .decide(tx -> Admission.doubtAbout(tx.state().rules().admissionRule(id), site(tx)));
    }

    /** Refuses a change that has taken away something that an enabled rule names. */
    static void checkNoneNeeds(Transaction tx, String name) {
        for (AdmissionRule rule : tx.state().rules().admission()) {
            if (rule.enabled() && rule.text().toLowerCase(Locale.ROOT).contains(name.toLowerCase(Locale.ROOT))) {
                try {
                    Admission.checked(rule, site(tx));
                } catch (Refusal broken) {
                    throw Refusal.wrongState("the admission rule " + rule.id() + " needs " + name
                            + "; change, disable or delete it first");
                }
            }
        }
    }

    private AdmissionRuleView put(Transaction tx, String action, AdmissionRule was, RuleEdit change) {
        AdmissionRule typed = new AdmissionRule(
                was.id(),
                change.priority().orElse(was.priority()),
                change.enabled().orElse(was.enabled()),
                change.condition().orElse(was.condition()),
                change.action().orElse(was.action()).replaceAll("\\R", " "),
                change.message().orElse(was.message()));
        AdmissionRule rule = checked(typed, was.action().isEmpty() ? List.of() : List.of(was), site(tx));
        Rules rules = tx.state().rules();
        tx.put(rules.withAdmission(AuditedChanges.replacing(rules.admission(), old -> old.id() == rule.id(), rule)));
        changes.audit(
                tx,
                action,
                rule.id(),
                rule.text() + ", priority " + rule.priority() + (rule.enabled() ? "" : ", disabled"));
        return AdmissionRuleView.of(rule);
    }

    static AdmissionContext site(Transaction tx) {
        return new AdmissionContext(
                tx.state(), tx.state().vocabulary(), tx.settings().jobs(), notice -> {});
    }

    /** A stored rule that no longer works can still be disabled. */
    static AdmissionRule checked(AdmissionRule typed, List<AdmissionRule> stored, AdmissionContext site) {
        AuditedChanges.line("the message", Absence.orEmpty(typed.message()));
        if (typed.action().length() > LONGEST_ACTION) {
            throw Refusal.pastLimit("the action is longer than the limit of 64 KiB");
        }
        return !typed.enabled() && stored.stream().anyMatch(was -> was.text().equals(typed.text()))
                ? typed
                : Admission.checked(typed, site);
    }
}
