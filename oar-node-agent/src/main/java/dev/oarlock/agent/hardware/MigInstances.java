package dev.oarlock.agent.hardware;

import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;

/** The MIG instances of a card. Only {@code -L} gives their UUIDs, and only {@code -q} their ids and memory. */
final class MigInstances {
    private static final Pattern LISTED =
            Pattern.compile("\\s*MIG +(\\S+) +Device +(\\d+): \\(UUID: (MIG-\\S+)\\)\\s*");

    private MigInstances() {}

    static List<GpuDevice> of(GpuDevice card, NvidiaSmi smi, DriverFiles files) throws IOException {
        Map<String, Element> details = details(smi.call("-q", "-x", "-i", card.uuid()));
        List<GpuDevice> instances = new ArrayList<>();
        boolean underCard = false;
        for (String line : smi.call("-L").output().lines().toList()) {
            Matcher listed = LISTED.matcher(line);
            if (!listed.matches()) {
                underCard = line.contains(card.uuid());
            } else if (underCard) {
                Element detail = details.get(listed.group(2));
                if (detail != null) {
                    instances.add(instance(card, listed.group(3), listed.group(1), detail, files));
                }
            }
        }
        if (instances.size() != details.size()) {
            throw new IOException("nvidia-smi -L lists " + instances.size() + " of " + details.size());
        }
        return instances;
    }

    private static GpuDevice instance(GpuDevice card, String uuid, String profile, Element detail, DriverFiles files) {
        // The frame buffer's total comes before that of BAR1.
        double memory =
                NvidiaSmi.number(text(detail, "total").replace(" MiB", "")).orElse(0);
        return new GpuDevice(
                uuid,
                card.uuid(),
                card.bus(),
                card.model() + " MIG " + profile,
                (long) memory,
                files.ofMigInstance(card.bus(), text(detail, "gpu_instance_id"), text(detail, "compute_instance_id")));
    }

    private static Map<String, Element> details(ExternalProgram.Completion report) throws IOException {
        if (!report.succeeded()) {
            throw new IOException(report.firstLine());
        }
        try {
            DocumentBuilderFactory factory = DocumentBuilderFactory.newInstance();
            // The report names a DTD that is not installed with the driver.
            factory.setFeature("http://apache.org/xml/features/nonvalidating/load-external-dtd", false);
            NodeList devices = factory.newDocumentBuilder()
                    .parse(new InputSource(new StringReader(report.output())))
                    .getElementsByTagName("mig_device");
            Map<String, Element> byIndex = new HashMap<>();
            for (int at = 0; at < devices.getLength(); at++) {
                Element device = (Element) devices.item(at);
                byIndex.put(text(device, "index"), device);
            }
            return byIndex;
        } catch (ParserConfigurationException | SAXException e) {
            throw new IOException("its XML cannot be read: " + e.getMessage(), e);
        }
    }

    private static String text(Element parent, String name) {
        NodeList found = parent.getElementsByTagName(name);
        return found.getLength() == 0 ? "" : found.item(0).getTextContent().strip();
    }
}
