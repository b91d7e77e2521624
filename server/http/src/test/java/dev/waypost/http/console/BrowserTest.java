package dev.waypost.http.console;

import dev.waypost.http.fixture.TestBroker;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Gives each test a broker of its own, a client of it, and a tab. */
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
