package dev.oarlock.core.request;

/**
 * So many distinct values of a property, within each value of the level before it.
 *
 * @param property once bound, one of the four constants, another property of hosts, or a token pool
 */
public record Level(String property, Count count) {
    public static final String HOST = "host";
    public static final String CPU = "cpu";
    public static final String CORE = "core";
    public static final String GPU = "gpu";

    public String text() {
        return property + "=" + count.text();
    }
}
