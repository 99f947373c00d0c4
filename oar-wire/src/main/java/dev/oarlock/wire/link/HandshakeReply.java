package dev.oarlock.wire.link;

/** The reply to the first message on a connection. Its form only grows, so that any version can read a refusal. */
public sealed interface HandshakeReply {
    /**
     * The caller is let in, by a leader of this epoch.
     *
     * @param restored the server has come back from a backup, and wants to hear again of the runs that it had finished with
     */
    record Welcome(long epoch, boolean restored) implements HandshakeReply {
        public Welcome(long epoch) {
            this(epoch, false);
        }
    }

    /**
     * The caller is turned away.
     *
     * @param permanent whether trying again with the same secret is useless
     */
    record Refused(String reason, boolean permanent) implements HandshakeReply {}
}
