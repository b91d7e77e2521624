package dev.waypost.engine.simulation;

import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.definition.BindingDestination;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.WireStrings;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/** The clients' random actions. A new feature adds a row to the table of actions. */
final class SimulationWorkload {
    private static final int MAX_CHANNELS = 3;
    private static final List<SimulationQueue> ALL_QUEUES = List.of(SimulationQueue.values());
    private static final List<SimulationQueue> PUBLIC_QUEUES =
            ALL_QUEUES.stream().filter(queue -> queue != SimulationQueue.DEAD).toList();

    private final RandomGenerator random;
    /** Each action as often as its weight. */
    private final List<Consumer<Sender>> actions = new ArrayList<>();

    private long lastId;

    SimulationWorkload(RandomGenerator random) {
        this.random = random;
        add(120, this::publish);
        add(1, this::publishBurst);
        add(80, this::settle);
        add(30, this::endTransaction);
        add(25, on -> on.send(new Request.Get(queueToRead(), oneIn(4))));
        add(12, this::consume);
        add(4, this::cancel);
        add(3, on -> on.send(new Request.SetPrefetch(random.nextInt(8), oneIn(3))));
        add(3, on -> on.send(new Request.Recover()));
        add(12, on -> on.send(new Request.DeclareQueue(pick(PUBLIC_QUEUES).declaration())));
        add(1, on -> on.send(new Request.DeleteQueue(pick(PUBLIC_QUEUES).name(), false, oneIn(2))));
        add(1, on -> on.send(new Request.PurgeQueue(pick(PUBLIC_QUEUES).name())));
        add(6, on -> on.send(new Request.Bind(binding())));
        add(6, on -> on.send(new Request.Unbind(binding())));
        add(3, on -> on.send(new Request.CloseChannel()));
        add(2, on -> on.client().disconnect());
        add(10, on -> on.client().setRoom(!oneIn(4)));
        add(20, on -> on.client().readSplitBody());
    }

    void act(SimulatedClient client) {
        if (client.channels.isEmpty() || (client.channels.size() < MAX_CHANNELS && oneIn(20))) {
            client.setRoom(true);
            if (client.hasLastAnswer() || oneIn(10)) {
                openChannel(client);
            }
        } else {
            pick(actions).accept(new Sender(client, pick(List.copyOf(client.channels.keySet()))));
        }
    }

    /** Weights vary from run to run, so that some runs pile messages up and others keep queues empty. */
    private void add(int weight, Consumer<Sender> action) {
        actions.addAll(Collections.nCopies(weight * (1 + random.nextInt(3)), action));
    }

    private void openChannel(SimulatedClient client) {
        int channel = client.openChannel();
        if (!oneIn(8)) {
            client.submit(channel, oneIn(3) ? new Request.SelectTransactions() : new Request.SelectConfirms());
        }
        client.submit(channel, new Request.SetPrefetch(random.nextInt(8), false));
    }

    private void publish(Sender on) {
        if (oneIn(2)) {
            publish(on, "", pick(PUBLIC_QUEUES).name());
        } else {
            publish(on, oneIn(3) ? ModelTopology.FANOUT : ModelTopology.TOPIC, pick(ModelTopology.PATTERNS.get("#")));
        }
    }

    /** Now and then long enough to fill more than a page of an index. */
    private void publishBurst(Sender on) {
        String queue =
                oneIn(2) ? SimulationQueue.BACKLOG.name() : pick(PUBLIC_QUEUES).name();
        for (int left = random.nextInt(oneIn(8) ? 700 : 40); left > 0; left--) {
            publish(on, "", queue);
        }
    }

    private void publish(Sender on, String exchange, String routingKey) {
        GeneratedMessage generated = new GeneratedMessage(++lastId);
        ByteBuffer body = ByteBuffer.wrap(generated.body());
        boolean split = oneIn(8);
        while (split && body.hasRemaining()) {
            int partBytes = Math.min(body.remaining(), 1 + random.nextInt(body.limit()));
            on.send(new Request.BodyPart(WireStrings.take(body, partBytes)));
        }
        on.send(new Request.Publish(
                Message.of(exchange, routingKey, generated.properties(), WireStrings.copy(body)), oneIn(4)));
    }

    /** Mostly waits for earlier answers, because a tag that is settled twice ends the channel. */
    private void settle(Sender on) {
        List<Long> tags = List.copyOf(on.state().unacked.keySet());
        if (!tags.isEmpty() && (on.client().hasLastAnswer() || oneIn(3))) {
            Request.AckType ackType = oneIn(2) ? Request.AckType.ACK : pick(List.of(Request.AckType.values()));
            on.send(new Request.Settle(pick(tags), oneIn(3), ackType));
        }
    }

    private void endTransaction(Sender on) {
        if (on.state().transactional) {
            on.send(oneIn(6) ? new Request.Rollback() : new Request.Commit());
        }
    }

    private void consume(Sender on) {
        on.send(new Request.Consume(queueToRead(), "consumer-" + ++lastId, oneIn(6), false, FieldTable.EMPTY));
    }

    private void cancel(Sender on) {
        if (!on.state().consumers.isEmpty()) {
            on.send(new Request.Cancel(pick(List.copyOf(on.state().consumers.keySet()))));
        }
    }

    private String queueToRead() {
        SimulationQueue queue = pick(ALL_QUEUES);
        return (queue == SimulationQueue.BACKLOG && !oneIn(4) ? SimulationQueue.PLAIN : queue).name();
    }

    private Binding binding() {
        BindingDestination queue = BindingDestination.queue(pick(PUBLIC_QUEUES).name());
        return oneIn(3)
                ? new Binding(ModelTopology.FANOUT, queue, "", FieldTable.EMPTY)
                : new Binding(
                        ModelTopology.TOPIC,
                        queue,
                        pick(List.copyOf(ModelTopology.PATTERNS.keySet())),
                        FieldTable.EMPTY);
    }

    private boolean oneIn(int odds) {
        return random.nextInt(odds) == 0;
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private record Sender(SimulatedClient client, int channel) {
        void send(Request request) {
            client.submit(channel, request);
        }

        ModelChannel state() {
            return client.channels.get(channel);
        }
    }
}
