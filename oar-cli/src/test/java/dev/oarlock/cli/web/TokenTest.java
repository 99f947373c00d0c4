package dev.oarlock.cli.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.cli.harness.OnSharedCluster;
import dev.oarlock.cli.harness.Shell;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.Test;

class TokenTest extends OnSharedCluster {
    private HttpResponse<String> post(String token, String body) {
        HttpRequest request = HttpRequest.newBuilder(
                        URI.create(shell.ok("oar web --url").strip() + "/api/v1/jobs"))
                .header("Authorization", "Bearer " + token)
                .POST(HttpRequest.BodyPublishers.ofString(body))
                .build();
        return HttpClient.newHttpClient()
                .sendAsync(request, HttpResponse.BodyHandlers.ofString())
                .join();
    }

    @Test
    void aTokenSubmitsAsItsUserUntilItIsRevoked() {
        Shell nobody = shell.as("nobody");
        String token = nobody.ok("oar token --name robot --valid 1h").strip();
        String job = "{\"command\": \"true\", \"hold\": true}";
        assertThat(post(token, job).statusCode()).isEqualTo(201);
        assertThat(shell.json("oarstat -J").findValuesAsText("owner")).containsExactly("nobody");

        String link = nobody.ok("oar web").strip();
        assertThat(post(link.substring(link.indexOf("#token=") + 7), job).body())
                .contains("read-only");
        assertThat(shell.as("daemon").ok("oar token --list")).doesNotContain("robot");
        assertThat(nobody.refused("oar token --user root")).contains("administrator");
        assertThat(nobody.refused("oar token --valid soon")).contains("--valid");
        nobody.ok("oar token --revoke \"$(oar token --list | awk '/robot/ { print $1 }')\"");
        assertThat(post(token, job).statusCode()).isEqualTo(401);
    }
}
