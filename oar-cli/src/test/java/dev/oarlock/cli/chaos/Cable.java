package dev.oarlock.cli.chaos;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** Carries TCP from one loopback port to another. While it is cut, nothing passes and nobody is told. */
final class Cable implements AutoCloseable {
    private final ServerSocket near = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final int farPort;
    private boolean cut;

    private interface Work {
        void run() throws IOException, InterruptedException;
    }

    Cable(int farPort) throws IOException {
        this.farPort = farPort;
        background(() -> {
            while (true) {
                Socket caller = near.accept();
                background(() -> connect(caller));
            }
        });
    }

    int port() {
        return near.getLocalPort();
    }

    synchronized void cut(boolean now) {
        cut = now;
        notifyAll();
    }

    private synchronized void awaitWhole() throws InterruptedException {
        while (cut) {
            wait();
        }
    }

    private void connect(Socket caller) throws IOException, InterruptedException {
        awaitWhole();
        try (caller;
                Socket far = new Socket(InetAddress.getLoopbackAddress(), farPort)) {
            background(() -> carry(far, caller));
            carry(caller, far);
        }
    }

    private void carry(Socket from, Socket to) throws IOException, InterruptedException {
        byte[] bytes = new byte[16_384];
        try (to) {
            to.setTcpNoDelay(true);
            while (true) {
                int count = from.getInputStream().read(bytes);
                awaitWhole();
                if (count < 0) {
                    return;
                }
                to.getOutputStream().write(bytes, 0, count);
            }
        }
    }

    private static void background(Work work) {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (IOException | InterruptedException expected) {
                // One end has gone, which the other sees as its socket closes.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() throws IOException {
        near.close();
        cut(false);
    }
}
