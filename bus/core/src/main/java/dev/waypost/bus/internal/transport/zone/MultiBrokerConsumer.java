package dev.waypost.bus.internal.transport.zone;

import dev.waypost.bus.internal.transport.InboundMessage;
import dev.waypost.bus.internal.transport.QueueConsumer;
import dev.waypost.bus.internal.transport.QueueSpec;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;

/** Consumes one queue on every broker group, or on those of one zone. */
final class MultiBrokerConsumer implements QueueConsumer {
    private final QueueSpec spec;
    private final BiConsumer<QueueConsumer, InboundMessage> receiver;
    private final Map<BrokerGroupClient, QueueConsumer> consumers = new ConcurrentHashMap<>();
    private boolean paused;
    private boolean stopped;

    MultiBrokerConsumer(QueueSpec spec, BiConsumer<QueueConsumer, InboundMessage> receiver) {
        this.spec = spec;
        this.receiver = receiver;
    }

    synchronized void add(BrokerGroupClient client) {
        if (!stopped
                && (spec.zone().isEmpty() || spec.zone().equals(client.group().zone()))) {
            var consumer = client.transport().consume(spec, (from, inbound) -> receiver.accept(this, inbound));
            consumers.put(client, consumer);
            if (paused) {
                consumer.setPaused(true);
            }
        }
    }

    void remove(BrokerGroupClient client) {
        var consumer = consumers.remove(client);
        if (consumer != null) {
            consumer.stop();
            consumer.close();
        }
    }

    /** A group's outage is no problem of the subscription while it consumes from another. */
    @Override
    public Optional<String> problem() {
        if (consumers.isEmpty()) {
            return Optional.of("There is no broker group in the zone " + spec.zone());
        }
        boolean consuming = consumers.values().stream()
                .anyMatch(consumer -> consumer.problem().isEmpty());
        return consumers.entrySet().stream()
                .filter(entry -> !consuming || entry.getKey().status().connected())
                .flatMap(entry -> entry.getValue().problem().stream())
                .findFirst();
    }

    /** All instances ask the same group, so that the limit does not grow with the number of groups. */
    @Override
    public boolean tryPermit(String name, int limit, Duration period) {
        return consumers.keySet().stream()
                .filter(client -> client.status().connected())
                .min(Comparator.comparing(client -> client.group().name()))
                .map(consumers::get)
                .filter(consumer -> consumer.tryPermit(name, limit, period))
                .isPresent();
    }

    @Override
    public synchronized void setPaused(boolean paused) {
        this.paused = paused;
        consumers.values().forEach(consumer -> consumer.setPaused(paused));
    }

    @Override
    public synchronized void stop() {
        stopped = true;
        consumers.values().forEach(QueueConsumer::stop);
    }

    @Override
    public void close() {
        consumers.values().forEach(QueueConsumer::close);
    }
}
