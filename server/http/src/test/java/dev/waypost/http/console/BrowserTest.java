package dev.waypost.http.console;

import dev.waypost.http.fixture.HttpTestBroker;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Gives each test its own broker, an AMQP client and a browser tab. */
abstract class BrowserTest {
    @RegisterExtension
    final HttpTestBroker broker = new HttpTestBroker();

    @RegisterExtension
    final ConsoleTab tab = new ConsoleTab(() -> broker.running().httpUri());

    TrafficClient client;

    @BeforeEach
    void connect() throws Exception {
        client = new TrafficClient(broker.channel());
    }
}
