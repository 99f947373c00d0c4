package dev.oarlock.server.learning;

import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.policy.Policy;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.policies.learned.Model;
import dev.oarlock.policies.learned.ModelFile;
import dev.oarlock.policies.learned.ShippedPolicy;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.state.QueueRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Adds, replaces and removes a site's models while the server runs. Changes block until they are durable. */
public final class Models {
    private final SiteModels shelf;
    private final Policies policies;
    private final Controller controller;
    private final Shadows shadows;

    public Models(SiteModels shelf, Policies policies, Controller controller, Shadows shadows) {
        this.shelf = shelf;
        this.policies = policies;
        this.controller = controller;
        this.shadows = shadows;
    }

    /** Those that come with Oarlock, which were added at 0, and then the site's own. */
    public List<SiteModels.Stored> list() {
        List<SiteModels.Stored> all = new ArrayList<>();
        for (String name : policies.policyNames()) {
            if (policies.policy(name) instanceof ShippedPolicy shipped) {
                all.add(new SiteModels.Stored(name, shipped.model(), 0));
            }
        }
        all.addAll(shelf.all().values());
        return all;
    }

    public Model get(String name) {
        return list().stream()
                .filter(stored -> stored.name().equals(name))
                .findFirst()
                .orElseThrow(() -> unknown(name))
                .model();
    }

    /** Makes the bytes of a file a policy of that name. If they are refused, whatever had the name stays in use. */
    public synchronized void add(Caller caller, String name, String file, byte[] bytes) {
        caller.checkAdministrator("add a model");
        if (!Policy.NAME.matcher(name).matches()) {
            throw Refusal.malformed(Excerpt.of(name)
                    + " cannot be a policy's name; use up to 64 lower-case letters, digits and hyphens");
        }
        boolean replaces = shelf.all().containsKey(name);
        if (!replaces && (policies.policyNames().contains(name) || name.equals("current"))) {
            throw Refusal.conflict("the name " + name + " is taken; choose another, such as site-" + name);
        }
        shelf.put(new SiteModels.Stored(name, ModelFile.read(file, bytes), controller.now()));
        audit(caller, replaces ? "replace model" : "add model", name);
    }

    public synchronized void remove(Caller caller, String name) {
        caller.checkAdministrator("remove a model");
        if (shadows.list().stream().anyMatch(shadow -> shadow.candidate().equals(name))) {
            throw Refusal.wrongState(name + " is being tried in shadow; end that with oar shadow --stop");
        }
        // Decided where queues change, so that none can take the model up in between.
        Optional<QueueRow> user = controller
                .decide(tx -> {
                    Optional<QueueRow> queue = tx.state().rules().queues().stream()
                            .filter(row -> row.policy().equals(name))
                            .findFirst();
                    if (queue.isEmpty()) {
                        shelf.withdraw(name);
                    }
                    return queue;
                })
                .join();
        if (user.isPresent()) {
            throw Refusal.wrongState(
                    "the queue " + user.get().name() + " uses " + name + "; give it another policy first");
        }
        if (!shelf.delete(name)) {
            throw unknown(name);
        }
        audit(caller, "remove model", name);
    }

    private void audit(Caller caller, String action, String name) {
        controller.change(tx -> tx.audit(caller.user(), action, name, ""));
    }

    private static Refusal unknown(String name) {
        return Refusal.notFound("the site has added no model " + Excerpt.of(name) + "; oar model lists them");
    }
}
