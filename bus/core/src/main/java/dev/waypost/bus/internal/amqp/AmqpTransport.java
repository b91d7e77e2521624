package dev.waypost.bus.internal.amqp;

import com.rabbitmq.client.ConnectionFactory;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.Arrival;
import dev.waypost.bus.internal.transport.BrokerStatus;
import dev.waypost.bus.internal.transport.DeadQueue;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Feed;
import dev.waypost.bus.internal.transport.GroupTransport;
import dev.waypost.bus.internal.transport.Headers;
import dev.waypost.bus.internal.transport.Interest;
import dev.waypost.bus.internal.transport.Outcome;
import dev.waypost.bus.internal.transport.QueuePlan;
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
public final class AmqpTransport implements GroupTransport {
    private static final Logger LOG = LoggerFactory.getLogger(AmqpTransport.class);

    private final Link publishing;
    private final Link consuming;
    private final Sender messages;
    private final Sender controls;

    /** Connects only when a dead queue is read. */
    private final Sender inspector;

    private final Roster roster;
    private final LackNotes lacks;
    private final List<AmqpFeed> feeds = new CopyOnWriteArrayList<>();

    public AmqpTransport(String brokerGroup, List<URI> nodes, Consumer<ConnectionFactory> settings, String name) {
        publishing = new Link(brokerGroup, nodes, settings, name + " (publishing)");
        consuming = new Link(brokerGroup, nodes, settings, name + " (consuming)");
        messages = new Sender(publishing);
        controls = new Sender(consuming);
        inspector = new Sender(
                new Link(brokerGroup, nodes, settings.andThen(AmqpTransport::asInspector), name + " (dead letters)"));
        roster = new Roster(consuming, Roster.SUBSCRIBERS);
        lacks = new LackNotes(consuming, messages);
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
        inspector.link().useNodes(nodes);
    }

    @Override
    public Optional<Set<Interest>> interests() {
        return roster.interests();
    }

    @Override
    public Optional<Map<String, Set<Interest>>> notedLacks() {
        return lacks.read();
    }

    @Override
    public void noteLack(String otherGroup, Set<Interest> lack) {
        lacks.note(otherGroup, lack);
    }

    @Override
    public boolean mayHaveQueue(String queue) {
        return roster.mayHaveQueue(queue);
    }

    @Override
    public BrokerStatus connect() {
        consuming.severIfDead();
        try {
            publishing.connection();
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
    public List<Outcome> send(List<Envelope> envelopes, Deadline deadline) {
        var obstacles = envelopes.stream().map(this::obstacle).toList();
        var publications = IntStream.range(0, envelopes.size())
                .filter(index -> obstacles.get(index).isEmpty())
                .mapToObj(index -> Wire.write(envelopes.get(index)))
                .toList();
        // A decision must get through while the broker blocks publishers.
        var sender = envelopes.stream().anyMatch(envelope -> envelope.has(Headers.DECIDES)) ? controls : messages;
        var outcomes = sender.send(publications, deadline).iterator();
        return obstacles.stream()
                .map(obstacle -> obstacle.map(Outcome::refused).orElseGet(outcomes::next))
                .toList();
    }

    /** After a start without the broker, another group's queue could take a message before our own queue exists. */
    @Override
    public Optional<String> obstacle(Envelope envelope) {
        String checkQueue = envelope.header(Headers.PREPARE_CHECK);
        if (checkQueue != null && feeds.stream().noneMatch(feed -> feed.queue().equals(checkQueue))) {
            // Another zone's checker would look for the work in its own database, and roll the message back.
            return Optional.of("This instance answers no checks from the broker group " + consuming.brokerGroup()
                    + ", which is outside its zone");
        }
        return feeds.stream().flatMap(feed -> feed.wouldMiss(envelope).stream()).findFirst();
    }

    @Override
    public Feed consume(QueuePlan plan, BiConsumer<Feed, Arrival> receiver) {
        var feed = new AmqpFeed(consuming, controls, messages, plan, receiver);
        feeds.add(feed);
        feed.start(status().connected() || publishing.isBlocked());
        return feed;
    }

    @Override
    public List<Outcome> probe(List<Envelope> envelopes, Deadline deadline) {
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
        inspector.link().close();
        consuming.close();
        publishing.close();
    }
}
