package dev.oarlock.cli.admin;

import picocli.CommandLine.Command;

@Command(
        name = "oarnotify",
        description = "OAR 2's name for oarqueue, which manages the queues. For administrators.",
        footer = {"  oarnotify -l", "  oarnotify --add-queue urgent,5,fairshare"})
public final class Oarnotify extends Oarqueue {}
