package dev.oarlock.wire.link;

/** The reply to the first message on a connection. Its form never changes, so that any version can read a refusal. */
public sealed interface HandshakeReply {
    /** The caller is let in, by a leader of this epoch. */
    record Welcome(long epoch) implements HandshakeReply {}

    /**
     * The caller is turned away.
     *
     * @param permanent whether trying again with the same secret is useless
     */
    record Refused(String reason, boolean permanent) implements HandshakeReply {}
}
