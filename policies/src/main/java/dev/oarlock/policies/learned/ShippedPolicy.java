package dev.oarlock.policies.learned;

import dev.oarlock.core.policy.Pass;
import dev.oarlock.core.policy.Policy;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** A policy whose model comes with Oarlock. The model is read when it is first needed. */
public abstract class ShippedPolicy implements Policy {
    private static final Map<String, Model> MODELS = new ConcurrentHashMap<>();

    private final String name;

    /** Ranks jobs and nodes with a deep Q-network. */
    public static final class Dqn extends ShippedPolicy {
        public Dqn() {
            super("dqn");
        }
    }

    /** Ranks jobs and nodes with a network trained by proximal policy optimisation. */
    public static final class Ppo extends ShippedPolicy {
        public Ppo() {
            super("ppo");
        }
    }

    private ShippedPolicy(String name) {
        this.name = name;
    }

    @Override
    public final String name() {
        return name;
    }

    @Override
    public final void schedule(Pass pass) {
        model().policy(name).schedule(pass);
    }

    public final Model model() {
        return MODELS.computeIfAbsent(name, ShippedPolicy::read);
    }

    private static Model read(String name) {
        String file = name + ".model";
        try (InputStream in = Objects.requireNonNull(ShippedPolicy.class.getResourceAsStream(file), file)) {
            return ModelFile.read(file, in.readAllBytes());
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
    }
}
