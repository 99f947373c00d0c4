package dev.oarlock.core.agent;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The two files in which a job finds its resources. Each has a line for every core, grouped by host. */
public final class ResourceFiles {
    private ResourceFiles() {}

    public static String nodes(List<RunSpec.HostShare> hosts) {
        StringBuilder text = new StringBuilder();
        for (RunSpec.HostShare host : hosts) {
            text.append((host.name() + "\n").repeat(host.cores().size()));
        }
        return text.toString();
    }

    /** As at an OAR site, a GPU is shown on the lines of its share of the cores. Every GPU gets a line. */
    public static String properties(List<RunSpec.HostShare> hosts) {
        StringBuilder text = new StringBuilder();
        for (RunSpec.HostShare host : hosts) {
            int cores = host.cores().size();
            int gpus = host.gpus().size();
            int lines = cores == 0 ? 0 : Math.max(cores, gpus);
            for (int line = 0; line < lines; line++) {
                RunSpec.BoundGpu gpu = gpus == 0 ? null : host.gpus().get(line * gpus / lines);
                RunSpec.BoundCore core = host.cores().get((int) ((long) line * cores / lines));
                String separator = " ";
                for (Map.Entry<String, String> field : fields(host, core, gpu).entrySet()) {
                    text.append(separator)
                            .append(field.getKey())
                            .append(" = '")
                            .append(field.getValue())
                            .append('\'');
                    separator = " , ";
                }
                text.append(" \n");
            }
        }
        return text.toString();
    }

    private static Map<String, String> fields(
            RunSpec.HostShare host, RunSpec.BoundCore core, RunSpec.@Nullable BoundGpu gpu) {
        Map<String, String> fields = new LinkedHashMap<>();
        fields.put("host", host.name());
        fields.put("network_address", host.name());
        fields.put("cpu", Long.toString(core.cpuId()));
        fields.put("core", Long.toString(core.resourceId()));
        fields.put("resource_id", Long.toString(core.resourceId()));
        fields.put("cpuset", Integer.toString(core.number()));
        fields.put("gpu", gpu == null ? "" : gpu.uuid());
        host.properties().forEach(fields::putIfAbsent);
        for (String alias : List.of("gpudevice", "gpunum", "gpuid")) {
            fields.putIfAbsent(alias, gpu == null ? "" : Integer.toString(gpu.index()));
        }
        fields.putIfAbsent("gpunb", fields.getOrDefault("gpu_count", "0"));
        return fields;
    }
}
