package dev.waypost.behaviour;

import static dev.waypost.fixture.RawFrames.closeChannel;
import static dev.waypost.fixture.RawFrames.closeConnection;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.waypost.fixture.RawClient;
import dev.waypost.fixture.TestBroker;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ClosingTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker();

    /** As when several threads close one connection. A write to a socket that has been reset fails. */
    @Test
    void aClientThatGoesOnWritingAfterItsCloseGetsCloseOkAndNoReset() throws Exception {
        RawClient client = broker.raw().open().write(closeConnection());
        await().until(client::hasUnreadBytes);

        for (int i = 0; i < 1000; i++) {
            client.write(closeChannel(1).then(closeConnection()));
        }

        assertThat(client.read().is(10, 51)).isTrue();
        assertThat(client.readToEnd()).isEmpty();
    }
}
