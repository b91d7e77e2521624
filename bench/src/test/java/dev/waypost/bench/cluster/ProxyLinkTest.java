package dev.waypost.bench.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ProxyLinkTest {
    @AutoClose
    private final ServerSocket server = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());

    @AutoClose
    private final ProxyLink link = new ProxyLink(0, server.getLocalPort());

    @AutoClose
    private final Socket caller = new Socket(InetAddress.getLoopbackAddress(), link.port());

    @AutoClose
    private final Socket called = server.accept();

    ProxyLinkTest() throws IOException {}

    @Test
    void aBlockedDirectionHoldsItsBytesUntilItIsUnblocked() throws IOException {
        link.toCalled.block();
        caller.getOutputStream().write(7);
        for (int i = 0; i < 100; i++) {
            called.getOutputStream().write(i);
            assertThat(caller.getInputStream().read()).isEqualTo(i);
        }
        assertThat(called.getInputStream().available()).isZero();

        link.toCalled.unblock();
        assertThat(called.getInputStream().read()).isEqualTo(7);
    }

    @Test
    void theEndOfAConnectionFollowsItsLastByte() throws IOException {
        caller.getOutputStream().write(7);
        caller.close();

        assertThat(called.getInputStream().readAllBytes()).containsExactly(7);
    }

    @Test
    void aLinkThatRefusesNewConnectionsKeepsItsOldOnes() throws IOException {
        link.refuse();
        caller.getOutputStream().write(7);
        assertThat(called.getInputStream().read()).isEqualTo(7);
        assertThatExceptionOfType(ConnectException.class)
                .isThrownBy(() -> new Socket(InetAddress.getLoopbackAddress(), link.port()).close());
    }

    @Test
    void aResetEndsBothSides() throws IOException {
        link.reset();

        assertThat(caller.getInputStream().read()).isEqualTo(-1);
        assertThat(called.getInputStream().read()).isEqualTo(-1);
    }
}
