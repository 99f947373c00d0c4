package dev.oarlock.server.admission;

import java.util.function.Consumer;

/**
 * An admission rule in Java, for what the declarative ones cannot say. A jar in the plugins folder names it under
 * {@code META-INF/services}. It is called after the declarative rules, from several threads at once.
 */
public interface AdmissionPlugin {
    /**
     * The job as it is to be queued: the same, or with another project, queue, request, condition or types. Each
     * alternative has its resources and its walltime by now.
     *
     * @param notices shown to whoever submits
     * @throws dev.oarlock.core.text.Refusal to refuse the job, with a message for its owner
     */
    Application admit(Application job, Consumer<String> notices);
}
