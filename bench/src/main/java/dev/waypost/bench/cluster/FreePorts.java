package dev.waypost.bench.cluster;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/** Free ports below those that the system hands out, so that no other socket gets one while its node is down. */
public final class FreePorts {
    private static final int END = 32_768;

    private int next = ThreadLocalRandom.current().nextInt(26_000, 32_000);

    int take() throws IOException {
        while (true) {
            try (ServerSocket socket = new ServerSocket(next++, 0, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (BindException taken) {
                if (next >= END) {
                    throw taken;
                }
            }
        }
    }
}
