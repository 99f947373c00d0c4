package dev.oarlock.server.web;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.agent.UsageReport;
import dev.oarlock.core.agent.UsageReport.GpuLoad;
import dev.oarlock.core.agent.UsageReport.GpuUse;
import dev.oarlock.core.agent.UsageReport.NodeLoad;
import dev.oarlock.core.agent.UsageReport.RunUse;
import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.json.Json;
import dev.oarlock.server.identity.ApiToken;
import dev.oarlock.server.rig.Rig;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.NodeRow;
import dev.oarlock.server.state.State;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** A rig with its web server, and a client that holds every answer to the OpenAPI document. */
final class Site implements AutoCloseable {
    static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    final Rig rig;
    final WebServer web;
    final Contract contract;

    record Answer(int status, String text, HttpHeaders headers) {
        JsonNode json() {
            try {
                return Json.reader().readTree(text);
            } catch (IOException e) {
                throw new AssertionError("not JSON: " + text, e);
            }
        }

        JsonNode expect(int wanted) {
            assertThat(status).as(text).isEqualTo(wanted);
            return json();
        }

        void refused(int wanted, String cause) {
            assertThat(expect(wanted).get("message").asText()).contains(cause).doesNotContain("Exception");
        }
    }

    Site(Path folder, String settings, List<Hardware> hosts) throws IOException {
        rig = new Rig(folder, settings, hosts);
        web = new WebServer(rig.service());
        contract = new Contract(send(null, "GET", "/api/v1/openapi.json", "").json());
    }

    String token(String user, ApiToken.Scope scope) {
        return rig.service().tokens().issue(Rig.ADMIN, user, "test", scope, 1000 * 86_400L);
    }

    Answer ask(String token, String method, String path, String body, String... headers) {
        Answer answer = send(token, method, path, body, headers);
        contract.check(method, path, answer);
        rig.settle();
        return answer;
    }

    JsonNode get(String token, String path) {
        return ask(token, "GET", path, "").expect(200);
    }

    private Answer send(String token, String method, String path, String body, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(web.url() + path))
                .method(method, HttpRequest.BodyPublishers.ofString(body));
        if (token != null) {
            request.header("Authorization", "Bearer " + token);
        }
        if (headers.length > 0) {
            request.headers(headers);
        }
        HttpResponse<String> response = CLIENT.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
        return new Answer(response.statusCode(), response.body(), response.headers());
    }

    /** Has every node report the last so many seconds, in which each running job kept this part of what it holds busy. */
    void measure(int period, ToDoubleFunction<JobRecord> busy) {
        State state = rig.state();
        for (NodeRow node : state.nodes().all()) {
            List<RunUse> runs = new ArrayList<>();
            double[] loads = new double[node.hardware().gpus().size()];
            for (JobRecord job : state.jobs().onNode(node.id())) {
                double part = busy.applyAsDouble(job);
                RunSpec.HostShare host = state.nodes().hostsOf(job.requireRun()).stream()
                        .filter(each -> each.name().equals(node.name()))
                        .findFirst()
                        .orElseThrow();
                host.gpus().forEach(gpu -> loads[gpu.index()] += part * gpu.thousandths() / 1000);
                double seconds = period
                        / 1000.0
                        * host.gpus().stream()
                                .mapToInt(RunSpec.BoundGpu::thousandths)
                                .sum();
                GpuUse gpu = seconds == 0
                        ? GpuUse.NONE
                        : new GpuUse(
                                seconds,
                                seconds * part,
                                part == 0 ? seconds : 0,
                                Math.round(24_000 * seconds / period),
                                seconds * (60 + 300 * part));
                double cores = part * host.cores().size();
                runs.add(new RunUse(
                        job.requireRun().uuid(),
                        period,
                        cores * (rig.now() - job.startTime()),
                        cores,
                        host.memoryMb() / 2,
                        gpu,
                        UsageReport.Idle.NONE));
            }
            List<GpuLoad> gpus = node.hardware().gpus().stream()
                    .map(gpu -> new GpuLoad(
                            gpu.uuid(),
                            loads[gpu.index()],
                            Math.round(30_000 * loads[gpu.index()]),
                            60 + 300 * loads[gpu.index()]))
                    .toList();
            NodeLoad load = new NodeLoad(
                    runs.stream().mapToDouble(RunUse::cores).sum(),
                    runs.stream().mapToLong(RunUse::memoryMb).sum(),
                    gpus);
            rig.scheduler().utilisation().add(new UsageReport(node.name(), rig.now() * 1000, load, runs));
        }
    }

    @Override
    public void close() throws IOException {
        try (rig) {
            web.close();
        }
    }
}
