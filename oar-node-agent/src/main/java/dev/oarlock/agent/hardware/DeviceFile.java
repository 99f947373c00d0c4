package dev.oarlock.agent.hardware;

/** A character device, with the numbers by which a cgroup knows it. */
public record DeviceFile(String path, int major, int minor) {}
