package dev.oarlock.server.energy;

import java.util.List;

/** Turns nodes off and on. It does not wait for them. */
public interface PowerSwitch {
    void sleep(List<String> nodes);

    void wake(List<String> nodes);
}
