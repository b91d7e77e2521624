package dev.waypost.bus.internal.transport.amqp;

import com.rabbitmq.client.ConnectionFactory;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.BrokerGroupTransport;
import dev.waypost.bus.internal.transport.BrokerStatus;
import dev.waypost.bus.internal.transport.DeadQueue;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Headers;
import dev.waypost.bus.internal.transport.InboundMessage;
import dev.waypost.bus.internal.transport.QueueConsumer;
import dev.waypost.bus.internal.transport.QueueSpec;
import dev.waypost.bus.internal.transport.SendOutcome;
import dev.waypost.bus.internal.transport.SubscriberBinding;
import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Publishes on one connection and consumes on another, so that a broker that blocks publishers still gets acks. */
public final class AmqpTransport implements BrokerGroupTransport {
    private static final Logger LOG = LoggerFactory.getLogger(AmqpTransport.class);

    private final BrokerConnection publishing;
    private final BrokerConnection consuming;
    private final ConfirmingSender messages;
    private final ConfirmingSender controls;

    /** Connects only when a dead queue is read. */
    private final ConfirmingSender inspector;

    private final SubscriberDirectory directory;
    private final MissingBindingLog missingBindingLog;
    private final List<AmqpQueueConsumer> consumers = new CopyOnWriteArrayList<>();

    public AmqpTransport(String brokerGroup, List<URI> nodes, Consumer<ConnectionFactory> settings, String name) {
        publishing = new BrokerConnection(brokerGroup, nodes, settings, name + " (publishing)");
        consuming = new BrokerConnection(brokerGroup, nodes, settings, name + " (consuming)");
        messages = new ConfirmingSender(publishing);
        controls = new ConfirmingSender(consuming);
        inspector = new ConfirmingSender(new BrokerConnection(
                brokerGroup, nodes, settings.andThen(AmqpTransport::asInspector), name + " (dead letters)"));
        directory = new SubscriberDirectory(consuming, SubscriberDirectory.SUBSCRIBERS);
        missingBindingLog = new MissingBindingLog(consuming, messages);
    }

    private static void asInspector(ConnectionFactory factory) {
        var properties = new HashMap<>(factory.getClientProperties());
        properties.put("waypost.inspector", true);
        factory.setClientProperties(properties);
    }

    @Override
    public void useNodes(List<URI> nodes) {
        publishing.useNodes(nodes);
        consuming.useNodes(nodes);
        inspector.connection().useNodes(nodes);
    }

    @Override
    public Optional<Set<SubscriberBinding>> subscriberBindings() {
        return directory.bindings();
    }

    @Override
    public Optional<Map<String, Set<SubscriberBinding>>> loggedMissingBindings() {
        return missingBindingLog.read();
    }

    @Override
    public void logMissingBindings(String otherGroup, Set<SubscriberBinding> missing) {
        missingBindingLog.write(otherGroup, missing);
    }

    @Override
    public boolean mayHaveQueue(String queue) {
        return directory.mayHaveQueue(queue);
    }

    @Override
    public BrokerStatus connect() {
        consuming.closeSocketIfDead();
        try {
            publishing.ensureOpen();
        } catch (IOException e) {
            LOG.trace("The status has the reason", e);
        }
        return status();
    }

    @Override
    public BrokerStatus status() {
        return publishing.status();
    }

    @Override
    public List<SendOutcome> send(List<Envelope> envelopes, Deadline deadline) {
        var problems = envelopes.stream().map(this::whyNotReady).toList();
        var publishes = IntStream.range(0, envelopes.size())
                .filter(index -> problems.get(index).isEmpty())
                .mapToObj(index -> AmqpCodec.encode(envelopes.get(index)))
                .toList();
        // A decision must get through while the broker blocks publishers.
        var sender = envelopes.stream().anyMatch(envelope -> envelope.has(Headers.DECIDES)) ? controls : messages;
        var outcomes = sender.send(publishes, deadline).iterator();
        return problems.stream()
                .map(problem -> problem.map(SendOutcome::refused).orElseGet(outcomes::next))
                .toList();
    }

    /** After a start without the broker, another group's queue could take a message before our own queue exists. */
    @Override
    public Optional<String> whyNotReady(Envelope envelope) {
        String checkQueue = envelope.header(Headers.PREPARE_CHECK);
        if (checkQueue != null
                && consumers.stream().noneMatch(consumer -> consumer.queue().equals(checkQueue))) {
            // Another zone's checker would look for the work in its own database, and roll the message back.
            return Optional.of("This instance answers no checks from the broker group " + consuming.brokerGroup()
                    + ", which is outside its zone");
        }
        return consumers.stream()
                .flatMap(consumer -> consumer.wouldMiss(envelope).stream())
                .findFirst();
    }

    @Override
    public QueueConsumer consume(QueueSpec spec, BiConsumer<QueueConsumer, InboundMessage> receiver) {
        var consumer = new AmqpQueueConsumer(consuming, controls, messages, spec, receiver);
        consumers.add(consumer);
        consumer.start(status().connected() || publishing.isBlocked());
        return consumer;
    }

    @Override
    public List<SendOutcome> probe(List<Envelope> envelopes, Deadline deadline) {
        return send(envelopes.stream().map(it -> it.with(Headers.PROBES, "")).toList(), deadline);
    }

    @Override
    public boolean isQueueGone(String queue) {
        return consuming.isQueueGone(queue);
    }

    @Override
    public DeadQueue deadQueue(String name, @Nullable String idScope) {
        return new AmqpDeadQueue(consuming, inspector, messages, name, idScope);
    }

    @Override
    public void close() {
        inspector.connection().close();
        consuming.close();
        publishing.close();
    }
}
