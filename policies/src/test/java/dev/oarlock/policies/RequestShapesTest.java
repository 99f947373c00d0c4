package dev.oarlock.policies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.cluster.HoldBack;
import dev.oarlock.core.cluster.Node;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.plan.explain.Misfit;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.workload.Job;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RequestShapesTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            # request                              | what it gets: cores by socket, memory, thousandths by GPU
            core=1                                 | node1:1+0,1024M
            core=6                                 | node1:4+2,6144M
            core=10                                | node1:4+4,8192M node2:2+0,2048M
            nodes=2                                | node1:4+4,8192M node2:4+4,8192M
            {gpu='YES'}/host=1                     | node4:4+4,8192M,0:1000,1:1000
            host=2/core=3                          | node1:3+0,3072M node2:3+0,3072M
            host=1/cpu=1                           | node1:4+0,4096M
            cpu=3                                  | node1:4+4,8192M node2:4+0,4096M
            host=2/cpu=2/core=1                    | node1:1+1,2048M node2:1+1,2048M
            host=1/cpu=2,cores_per_host=5          | node1:3+2,5120M
            host=1,cores_per_host=3                | node1:3+0,3072M
            core=1,mem=5G                          | node1:1+0,5120M
            gpu=1                                  | node4:4+0,4096M,0:1000
            gpu=2                                  | node4:4+4,8192M,0:1000,1:1000
            host=1/gpu=2/core=1                    | node4:1+1,2048M,0:1000,1:1000
            host=1/cpu=2/gpu=1/core=2              | node4:2+2,4096M,0:1000,1:1000
            host=1/gpu=1,cores_per_host=7,mem=1G   | node4:4+3,1024M,0:1000
            gpu=0.25                               | node4:1+0,1024M,0:250
            gpu=0.1                                | node4:1+0,1024M,0:100
            gpu=0.25/core=2                        | node4:2+0,2048M,0:250
            rack=1                                 | node1:4+4,8192M node2:4+4,8192M
            rack=2/host=1/core=1                   | node1:1+0,1024M node3:1+0,1024M
            rack=1/gpu=1                           | node4:4+0,4096M,0:1000
            rack=ALL/core=1                        | node1:1+0,1024M node3:1+0,1024M
            host=1/rack=1/core=2                   | node1:2+0,2048M
            host=ALL/core=1                        | node1:1+0,1024M node2:1+0,1024M node3:1+0,1024M node4:1+0,1024M
            host=1/core=ALL                        | node1:4+4,8192M
            {rack='r2'}/core=ALL                   | node3:4+4,8192M node4:4+4,8192M
            host=BESTHALF/core=1                   | node1:1+0,1024M node2:1+0,1024M
            nodes=1,core=2                         | node1:4+4,8192M node2:2+0,2048M
            host=1+{host='node1'}/host=1/core=1    | node2:4+4,8192M node1:1+0,1024M
            {host='node1'}/core=5+{host='node1'}/core=3 | node1:4+4,8192M
            {rack='r2'}/host=1+{gpu='YES' or host='node3'}/host=1/core=1 | node3:4+4,8192M node4:1+0,1024M
            licence=2+core=1                       | node1:1+0,1024M tokens:2
            """)
    void givesWhatTheRequestMeans(String request, String placed) {
        Lab lab = new Lab("easy");
        long job = lab.run(Job.builder(1, "ada", lab.now, List.of(lab.request(request))));
        assertThat(lab.placed(job)).isEqualTo(placed);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            # scenario                           | running, in order    | request          | what it gets
            cores stay on one host if they can   | core=6               | core=4           | node2:4+0,4096M
            the fullest socket that will do      | core=3               | core=1           | node1:1+0,1024M
            memory limits the cores              | core=1,mem=7G        | host=1/core=2    | node2:2+0,2048M
            BEST takes what is left              | host=1;core=1        | host=BEST        | node3:4+4,8192M node4:4+4,8192M,0:1000,1:1000
            BEST within a host                   | core=3               | host=1/core=BEST | node1:1+4,5120M
            a share joins a broken device        | gpu=0.6              | gpu=0.4          | node4:1+0,1024M,0:400
            a share never spans devices          | gpu=0.6;gpu=0.6      | gpu=0.5          | waits
            cores lie on the socket of their GPU | gpu=1/core=1         | gpu=1/core=2     | node4:0+2,2048M,1:1000
            or elsewhere if that is full         | gpu=1,cores_per_host=7 | gpu=1/core=1   | node4:0+1,1024M,1:1000
            tokens run out                       | core=1+licence=2     | core=1+licence=2 | waits
            a rack needs all its hosts           | core=1               | rack=1           | node3:4+4,8192M node4:4+4,8192M,0:1000,1:1000
            ALL waits for the last host          | core=1               | host=ALL         | waits
            the alternative that ends first      | core=1               | host=1,walltime=4 or host=2,walltime=2 | node2:4+4,8192M node3:4+4,8192M
            even if it starts later              | host=3               | host=1,walltime=4 or host=2,walltime=2 | waits
            but not if it ends later             | host=3,walltime=3    | host=1,walltime=4 or host=2,walltime=2 | node4:4+4,8192M,0:1000,1:1000
            """)
    void fitsAroundRunningJobs(String scenario, String running, String request, String placed) {
        Lab lab = new Lab("conservative");
        Stream.of(running.split(";", -1)).forEach(lab::run);
        long job = lab.submit(request);
        assertThat(lab.started().contains(job) ? lab.placed(job) : "waits").isEqualTo(placed);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            # request           | part of the cause                                              | nearest
            nodes=5             | 5 hosts, but the most that the cluster can give is 4           | /host=4
            nodes=1/core=9      | 9 cores on each host                                           | /host=1/core=8
            core=33             | is 32                                                          | /core=32
            host=4/gpu=3        | 4 hosts and 3 GPUs on each host                                | /host=1/gpu=2
            gpu=1/core=9        | 9 cores for each GPU                                           | /gpu=1/core=8
            core=1,mem=200G     | 200G of memory on each host                                    | /core=1,mem=8G
            rack=1/host=3       | 3 hosts on each rack                                           | /rack=1/host=2
            core=1+licence=4    | 4 of licence                                                   | /core=1+/licence=3
            {rack='r9'}/host=1  | The hosts have rack r1, r2.                                    | /host=1
            {rack='r1'}/gpu=1   | No host with a GPU matches                                     | /gpu=1
            host=3+host=2       | 2 hosts                                                        | /host=3+/host=1
            licence=1           | no host to run on                                              |
            host=ALL+core=1     | all of its groups at once                                      |
            """)
    void saysWhyARequestNeverFits(String request, String cause, String nearest) {
        Lab lab = new Lab("easy");
        Misfit misfit = lab.planner.misfit(lab.snapshot(), lab.request(request)).orElseThrow();
        assertThat(misfit.cause()).contains(cause);
        assertThat(misfit.nearest()
                        .map(fits -> fits.withWalltime(Request.NO_WALLTIME).text()))
                .isEqualTo(Optional.ofNullable(nearest));
    }

    @Test
    void nodesThatAreDownCountAndDeadOnesDoNot() {
        Lab lab = new Lab("easy");
        lab.set(2, Node.Availability.DOWN);
        assertThat(lab.planner.misfit(lab.snapshot(), lab.request("host=4"))).isEmpty();
        lab.set(2, Node.Availability.DEAD);
        assertThat(lab.planner.misfit(lab.snapshot(), lab.request("host=4"))).isPresent();
    }

    @Test
    void gpusSpanHostsOnlyIfNoHostHasEnough() {
        Lab lab = new Lab("easy", ClusterFile.uniform(3, 8, 2), Lab.SHIPPED);
        lab.run("host=3/gpu=1");
        long pair = lab.submit("gpu=2");
        long three = lab.submit("gpu=3,walltime=0:30");
        assertThat(lab.started()).contains(three).doesNotContain(pair);
    }

    @Test
    void idleGpusKeepTheirCores() {
        Lab lab = new Lab("easy", ClusterFile.uniform(1, 8, 2), Lab.SHIPPED);
        lab.workload.setCluster(new Cluster(lab.cluster().nodes(), lab.cluster().pools(), new HoldBack(2, 0)));
        assertThat(lab.planner
                        .misfit(lab.snapshot(), lab.request("core=5"))
                        .orElseThrow()
                        .text())
                .contains("held back", "/core=4");
        assertThat(lab.planner.misfit(lab.snapshot(), lab.request("host=1"))).isEmpty();
        lab.run("core=4");
        lab.submit("core=1");
        long gpus = lab.submit("gpu=2/core=2");
        assertThat(lab.started()).containsExactly(gpus);
    }

    @Test
    void takesTheBestConnectedGpus() {
        // Devices 0 and 3 are bridged, and so are 1 and 2, but more weakly.
        List<List<Integer>> links =
                List.of(List.of(0, 1, 1, 40), List.of(1, 0, 20, 1), List.of(1, 20, 0, 1), List.of(40, 1, 1, 0));
        Lab lab = labWith(gpu -> new Hardware.Gpu(gpu, "u" + gpu, "A100", 0, 0, links.get(gpu)));
        assertThat(lab.placed(lab.run("gpu=2"))).endsWith(",0:1000,3:1000");
        assertThat(lab.placed(lab.run("gpu=2"))).endsWith(",1:1000,2:1000");
    }

    @Test
    void aFilterPicksAmongTheDevicesOfOneHost() {
        Lab lab = labWith(gpu -> new Hardware.Gpu(gpu, "u" + gpu, gpu == 2 ? "H100" : "T4", 0, 0, List.of()));
        assertThat(lab.planner.misfit(lab.snapshot(), lab.request("{gpu_model='H100'}/gpu=2")))
                .isPresent();
        assertThat(lab.placed(lab.run("{gpu_model='H100'}/gpu=1"))).endsWith("M,2:1000");
    }

    @Test
    void aDrainedGpuIsLeftAlone() {
        Lab lab = labWith(gpu -> new Hardware.Gpu(gpu, "u" + gpu, "T4", 0, 0, List.of()));
        List<Pool> pools = lab.cluster().pools().stream()
                .map(pool -> pool.kind() == Pool.Kind.GPU && pool.index() == 0 ? pool.drain() : pool)
                .toList();
        lab.workload.setCluster(new Cluster(lab.cluster().nodes(), pools, HoldBack.NONE));
        long all = lab.submit("gpu=4");
        assertThat(lab.placed(lab.run("gpu=1"))).endsWith("M,1:1000");
        assertThat(lab.outlook(all)).isEqualTo("NODES_DOWN");
    }

    private static Lab labWith(IntFunction<Hardware.Gpu> device) {
        List<Hardware.Gpu> gpus = IntStream.range(0, 4).mapToObj(device).toList();
        return new Lab("easy", List.of(new Hardware("box", List.of(16), 1024, gpus, Map.of())), Lab.SHIPPED);
    }
}
