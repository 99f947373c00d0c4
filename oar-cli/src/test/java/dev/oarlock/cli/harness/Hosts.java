package dev.oarlock.cli.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Hosts on one machine, each with its own name, network and /home, and one folder in common. The first is also
 * the switch between them. Their namespaces end with their processes, and nothing outside them is changed.
 */
public final class Hosts implements AutoCloseable {
    /** An ordinary user, whom only these hosts know. */
    public static final String USER = "researcher";

    private final Path folder = Installed.folder("hosts");
    private final Map<String, Process> holders = new LinkedHashMap<>();
    private final List<Process> daemons = new ArrayList<>();
    private final Shell outside = new Shell(folder, folder, null);

    public Hosts(String... names) throws IOException {
        outside.write(
                "passwd", Files.readString(Path.of("/etc/passwd")) + USER + ":x:54321:65534::/home/work:/bin/bash\n");
        outside.write(
                "hosts",
                IntStream.range(0, names.length)
                        .mapToObj(at -> address(at) + " " + names[at] + "\n")
                        .collect(Collectors.joining("", "127.0.0.1 localhost\n", "")));
        for (String name : names) {
            holders.put(name, outside.process("""
exec unshare --net --uts --mount sh -ec 'hostname %s; ip link set lo up
mount --bind passwd /etc/passwd; mount --bind hosts /etc/hosts; mount -t tmpfs none /dev/shm
mount -t tmpfs none /home; mkdir /home/work /home/oarlock; mount --bind . /home/work
: >/home/work/%1$s.up; exec sleep 3600'""".formatted(name)).inheritIO().start());
        }
        outside.until(() -> Stream.of(names).allMatch(name -> Files.exists(folder.resolve(name + ".up"))));
        Shell first = on(names[0]);
        first.ok("ip link add lan type bridge && ip address add " + address(0) + "/24 dev lan && ip link set lan up");
        for (int at = 1; at < names.length; at++) {
            first.ok("ip link add %s type veth peer name eth0 netns %d && ip link set %1$s master lan up"
                    .formatted(names[at], holders.get(names[at]).pid()));
            on(names[at]).ok("ip address add " + address(at) + "/24 dev eth0 && ip link set eth0 up");
        }
    }

    private static String address(int place) {
        return "10.0.0." + (place + 1);
    }

    /** Root's, in the common folder. */
    public Shell on(String host) {
        return new Shell(
                Path.of("/home/oarlock"),
                folder,
                null,
                List.of(
                        "nsenter",
                        "--target",
                        Long.toString(holders.get(host).pid()),
                        "--net",
                        "--uts",
                        "--mount",
                        "env",
                        "-C",
                        "/home/work"));
    }

    /** Runs a program until the end. What it writes goes to the file HOST.log. */
    public Process start(String host, String command) throws IOException {
        Process daemon =
                on(host).process("exec " + command + " >>" + host + ".log 2>&1").start();
        daemons.add(daemon);
        return daemon;
    }

    /** Pulls a host's cable at the switch, or plugs it in. */
    public void plug(String host, boolean in) {
        on(holders.keySet().iterator().next()).ok("ip link set " + host + (in ? " master lan" : " nomaster"));
    }

    @Override
    public void close() {
        Stream.concat(daemons.stream(), holders.values().stream()).forEach(process -> {
            List<ProcessHandle> children = process.descendants().toList();
            process.destroyForcibly().onExit().join();
            children.forEach(ProcessHandle::destroyForcibly);
        });
    }
}
