package dev.oarlock.server.rig;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.server.energy.PowerSwitch;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The fake hosts' power supplies. */
public final class FakePower implements PowerSwitch {
    private final FakeNodes nodes;
    private final FakeClock clock;
    private final Map<String, Long> wokenAt = new TreeMap<>();
    private final Set<String> deaf = new HashSet<>();

    FakePower(FakeNodes nodes, FakeClock clock) {
        this.nodes = nodes;
        this.clock = clock;
    }

    /** From now on the node stays as it is. */
    public void jam(String node) {
        deaf.add(node);
    }

    /** When each node was last told to wake. */
    public Map<String, Long> wokenAt() {
        return wokenAt;
    }

    @Override
    public void sleep(List<String> names) {
        for (String name : names) {
            assertThat(nodes.liveOn(name))
                    .as("what runs on %s as it is switched off", name)
                    .isEmpty();
            if (!deaf.contains(name)) {
                nodes.cut(name);
            }
        }
    }

    @Override
    public void wake(List<String> names) {
        names.forEach(name -> wokenAt.put(name, clock.now()));
        names.stream().filter(name -> !deaf.contains(name)).forEach(nodes::heal);
    }
}
