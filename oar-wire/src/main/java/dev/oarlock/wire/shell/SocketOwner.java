package dev.oarlock.wire.shell;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.UserPrincipalLookupService;
import java.util.List;
import java.util.Locale;

/** Tells whose a connection over loopback is, from the kernel's tables of sockets. */
final class SocketOwner {
    // The columns of /proc/net/tcp.
    private static final int LOCAL = 1;
    private static final int REMOTE = 2;
    private static final int UID = 7;
    private static final int INODE = 9;

    private SocketOwner() {}

    /** False too if the other end has closed, when it belongs to nobody. */
    static boolean isPeer(Socket accepted, String user) {
        String theirs = spelled(accepted.getInetAddress(), accepted.getPort());
        String ours = spelled(accepted.getLocalAddress(), accepted.getLocalPort());
        UserPrincipalLookupService accounts = FileSystems.getDefault().getUserPrincipalLookupService();
        try {
            // A socket of IPv6 that speaks IPv4 is in the second table, with the address at the end of a longer one.
            for (String table : List.of("/proc/net/tcp", "/proc/net/tcp6")) {
                for (String line : Files.readAllLines(Path.of(table))) {
                    String[] fields = line.strip().split(" +", -1);
                    if (fields[LOCAL].endsWith(theirs) && fields[REMOTE].endsWith(ours) && !fields[INODE].equals("0")) {
                        return accounts.lookupPrincipalByName(fields[UID]).equals(accounts.lookupPrincipalByName(user));
                    }
                }
            }
        } catch (IOException e) {
            // Nobody is let in unchecked.
        }
        return false;
    }

    private static String spelled(InetAddress address, int port) {
        return String.format(
                Locale.ROOT,
                "%08X:%04X",
                ByteBuffer.wrap(address.getAddress())
                        .order(ByteOrder.nativeOrder())
                        .getInt(),
                port);
    }
}
