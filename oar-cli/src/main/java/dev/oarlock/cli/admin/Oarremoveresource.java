package dev.oarlock.cli.admin;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.admin.NodeSettings;
import dev.oarlock.server.view.ClusterView;
import dev.oarlock.server.view.NodeView;
import dev.oarlock.wire.relay.Session;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "oarremoveresource",
        description = "Remove Dead nodes. The history of their jobs stays. For administrators.",
        footer = "  oarnodesetting -h node3 -s Dead && oarremoveresource node3")
public final class Oarremoveresource extends ServerCommand {
    private static final int NOT_DEAD = 2;

    @Parameters(arity = "1..*", paramLabel = "HOST|ID", description = "A node, by its name or any of its resources.")
    private @Nullable List<String> words;

    @Override
    public CompletableFuture<Integer> run(Session session) {
        NodeSettings settings = administration(session).nodes();
        ClusterView cluster = service().cluster();
        List<NodeView> named = Objects.requireNonNull(words).stream()
                .map(word -> node(cluster, word))
                .distinct()
                .toList();
        // A script for OAR names each core in turn, and the first takes the others with it.
        List<String> hosts = named.stream()
                .filter(cluster.nodes()::contains)
                .map(NodeView::name)
                .toList();
        return settings.remove(hosts).thenApply(done -> {
            for (NodeView node : named) {
                session.println(node.name() + " is removed, with all its resources.");
                if (node.isConnected()) {
                    session.notice("stop the agent of " + node.name() + ", or the node is back when it next connects");
                }
            }
            return 0;
        });
    }

    @Override
    public int statusOf(Refusal refusal) {
        return refusal.kind() == Refusal.Kind.WRONG_STATE ? NOT_DEAD : 1;
    }

    private static NodeView node(ClusterView cluster, String word) {
        if (!word.matches("\\d{1,18}")) {
            return cluster.requireNode(word);
        }
        return cluster.nodeWithResource(Long.parseLong(word))
                .orElseThrow(() -> Refusal.notFound("there is no resource " + word + "; oarnodes -s lists them"));
    }
}
