package dev.oarlock.cli.chaos;

import dev.oarlock.cli.harness.Shell;
import dev.oarlock.server.rig.Backend;
import dev.oarlock.server.rig.MariaDb;
import dev.oarlock.wire.relay.RelaySocket;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Two compute hosts, a login host, and either MariaDB with a server and a standby, or one server on H2. */
final class Site implements AutoCloseable {
    static final int NODES = 4;

    final List<Host> hosts = new ArrayList<>();
    final List<Host> servers = new ArrayList<>();
    final List<Host> computers = new ArrayList<>();
    private final Path logs;
    private Host login;

    Site(Path logs) throws IOException {
        this.logs = Files.createDirectories(logs);
        for (File old : logs.toFile().listFiles()) {
            Files.delete(old.toPath());
        }
    }

    void start(Backend backend) throws IOException, InterruptedException {
        List<Integer> ports = new ArrayList<>();
        MariaDb mariaDb = null;
        String database = null;
        if (backend == Backend.MARIADB) {
            Host host = add("mariadb", 400);
            mariaDb = new MariaDb(host.disk);
            host.run(mariaDb.server());
            database = mariaDb.create();
        }
        for (String name : mariaDb == null ? List.of("server") : List.of("server1", "server2")) {
            Host server = add(name, mariaDb == null ? 2000 : 20);
            servers.add(server);
            ports.add(MariaDb.freePort());
            String url = mariaDb == null ? "" : " --db '" + MariaDb.url(server.cableTo(mariaDb.port()), database) + "'";
            server.runOar("server --personal --port " + ports.get(ports.size() - 1) + url);
            Shell.of(server.disk).until(() -> Files.exists(servers.get(0).disk.resolve(RelaySocket.SERVER)));
        }
        for (String name : List.of("a", "b")) {
            Host computer = add(name, 50);
            computers.add(computer);
            Files.writeString(
                    computer.disk.resolve("nodes.csv"),
                    "name,cpus,cores,memory_mb,gpus,gpu_model\n" + name + "1,1,4,4096,2,X\n" + name
                            + "2,1,4,4096,2,X\n");
            Files.writeString(computer.disk.resolve("agent.conf"), "health_spool_free_mb = 1\nhealth_seconds = 5\n");
            join(computer, ports, "", " --cluster \"$OAR_DIR/nodes.csv\"");
        }
        login = add("login", 20);
        join(login, ports, " --login --trust-root", "");
        Shell shell = shell();
        shell.until(
                () -> shell.run("oarsql --csv \"SELECT COUNT(*) FROM node WHERE state = 'Alive'\" | grep -x " + NODES)
                                .status()
                        == 0);
    }

    private Host add(String name, int diskMb) throws IOException {
        hosts.add(new Host(name, logs, diskMb));
        return hosts.get(hosts.size() - 1);
    }

    private void join(Host host, List<Integer> ports, String terms, String options) throws IOException {
        List<String> addresses = new ArrayList<>();
        for (int port : ports) {
            addresses.add("127.0.0.1:" + host.cableTo(port));
        }
        String token =
                Shell.of(servers.get(0).disk).ok("oar join-token --server " + String.join(",", addresses) + terms);
        host.runOar("agent --personal --listen 127.0.0.1:0 --name " + host.name + " --join " + token.strip() + options);
    }

    /** On the login host. */
    Shell shell() {
        return Shell.of(login.disk);
    }

    @Override
    public void close() throws IOException {
        for (Host host : hosts) {
            host.close();
        }
    }
}
