package dev.oarlock.core.filter;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Four hosts in two clusters, with aliases and a pool of tokens. */
public final class Site {
    public static final List<Map<String, String>> HOSTS = List.of(
            host("host=elm-1.lab.test,cluster=elm,switch=sw1,memnode=65536,memcore=8192,gpu_count=0,wattmeter=YES"),
            host("host=elm-2.lab.test,cluster=elm,switch=sw2,memnode=32768,memcore=4096,gpu_count=0,ib=FDR"),
            host("host=oak-1.lab.test,cluster=oak,switch=sw1,memnode=131072,memcore=4096,gpu_count=2,"
                    + "gpu_model=Tesla P100,gpu_mem=16000,capability=6.0,wattmeter=NO"),
            host("host=oak-10.lab.test,cluster=oak,switch=sw2,memnode=524288,memcore=16384,gpu_count=4,"
                    + "gpu_model=A100,gpu_mem=81920,capability=8.0,ib=EDR"));

    public static final Vocabulary VOCABULARY = Vocabulary.ofCluster(
            Map.of("team", Vocabulary.Type.TEXT),
            Map.of("gpu-16GB", "gpu_mem >= 16000", "recent", "gpu-16GB AND capability >= 7", "card", "gpu"),
            List.of("matlab", "slash_22"),
            HOSTS);

    private Site() {}

    private static Map<String, String> host(String properties) {
        Map<String, String> host = new TreeMap<>();
        for (String property : properties.split(",", -1)) {
            String[] parts = property.split("=", 2);
            host.put(parts[0], parts[1]);
        }
        return host;
    }
}
