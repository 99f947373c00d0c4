package dev.oarlock.agent.data;

import java.io.IOException;

/** An input would fit a node's cache, but for the copies that other jobs use. */
final class CacheFull extends IOException {
    private static final long serialVersionUID = 1L;

    CacheFull(String message) {
        super(message);
    }
}
