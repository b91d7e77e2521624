package dev.waypost.bench.careless;

import dev.waypost.bench.BrokerProcess;
import java.util.Locale;

/**
 * One way of overloading a broker. It need not handle a refusal or close anything: its {@link ClientSession} does both.
 */
interface CarelessClient {
    /** Runs before the bystander connects. The broker is running, and must be running afterwards. */
    default void prepare(BrokerProcess broker, ClientSession session) throws Exception {}

    void run(ClientSession session) throws Exception;

    /** {@code wide-fanout} for the class {@code WideFanout}. */
    default String name() {
        return getClass().getSimpleName().replaceAll("(?<=.)(?=[A-Z])", "-").toLowerCase(Locale.ROOT);
    }
}
