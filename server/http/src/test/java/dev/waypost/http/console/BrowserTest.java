package dev.waypost.http.console;

import dev.waypost.http.fixture.TestBroker;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Gives each test its own broker, an AMQP client and a browser tab. */
abstract class BrowserTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker();

    @RegisterExtension
    final Tab tab = new Tab(() -> broker.running().httpUri());

    Client client;

    @BeforeEach
    void connect() throws Exception {
        client = new Client(broker.channel());
    }
}
