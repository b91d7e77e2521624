package dev.waypost.engine.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.ClientPeer;
import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Output;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.client.Submission;
import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.definition.BindingDestination;
import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.definition.ExchangeType;
import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperties;
import dev.waypost.engine.api.refusal.Refusal;
import java.util.ArrayList;
import java.util.List;

/** One connection with one channel. Each call returns once the broker is idle. */
public final class TestClient {
    private static final int CHANNEL = 1;
    private static final int ANSWERED = 1;

    private final SimulatedDeployment broker;
    private final List<Event> answers = new ArrayList<>();
    private final List<Event> unsolicited = new ArrayList<>();
    private boolean isReading = true;
    private final ClientPeer peer = new ClientPeer() {
        @Override
        public void send(List<Output> outputs) {
            outputs.forEach(output -> (output.correlation() == ANSWERED ? answers : unsolicited).add(output.event()));
        }

        @Override
        public boolean hasRoom() {
            return isReading;
        }

        @Override
        public void reserve(Message message) {}
    };

    /** Sends the requests together with its login, and drops their answers. */
    TestClient(SimulatedDeployment broker, List<Request> first) {
        this.broker = broker;
        List<Command> commands = new ArrayList<>(List.of(
                new Command(0, 0, false, SimulatedEngine.LOGIN),
                new Command(CHANNEL, 0, false, new Request.OpenChannel())));
        first.forEach(request -> commands.add(new Command(CHANNEL, 0, false, request)));
        broker.submit(new Submission(peer, commands, () -> {}));
        broker.runUntilIdle();
    }

    TestClient(SimulatedDeployment broker, Request.Connect login) {
        this(broker, login, true);
    }

    TestClient(SimulatedDeployment broker, Request.Connect login, boolean isReading) {
        this.broker = broker;
        this.isReading = isReading;
        if (call(0, login) instanceof Event.Refused refused) {
            throw refused.refusal();
        }
        call(new Request.OpenChannel());
    }

    /** Returns the answer, which may be a refusal. */
    public Event call(Request request) {
        return call(CHANNEL, request);
    }

    /** Asks for no answer, as a publish or an ack over AMQP does. */
    public void sendAndRun(Request request) {
        broker.submit(new Submission(peer, List.of(new Command(CHANNEL, 0, false, request)), () -> {}));
        broker.runUntilIdle();
    }

    /** Sends the requests in one piece, asks for no answers, and returns before the broker has done anything. */
    public void send(List<? extends Request> requests) {
        List<Command> commands = requests.stream()
                .map(request -> new Command(CHANNEL, 0, false, request))
                .toList();
        broker.submit(new Submission(peer, commands, () -> {}));
    }

    /** Fails unless the answer is of this type. */
    public <E extends Event> E call(Request request, Class<E> expected) {
        Event answer = call(request);
        assertThat(answer).as("the answer to %s", request).isInstanceOf(expected);
        return expected.cast(answer);
    }

    public void declare(String queue) {
        declare(queue, FieldTable.EMPTY);
    }

    /** Declares a durable queue. */
    public void declare(String queue, FieldTable arguments) {
        call(
                new Request.DeclareQueue(new QueueDeclaration(queue, true, false, false, arguments)),
                Event.QueueStatus.class);
    }

    public void publish(String queue, String body) {
        publish(Message.of("", queue, MessageProperties.NONE, body.getBytes(UTF_8)));
    }

    public void publish(Message message) {
        call(new Request.Publish(message, false), Event.Done.class);
    }

    /** The consumer's tag is the queue's name. */
    public void consume(String queue) {
        call(new Request.Consume(queue, queue, false, false, FieldTable.EMPTY), Event.ConsumerTag.class);
    }

    public Event.Got get(String queue) {
        return call(new Request.Get(queue, false), Event.Got.class);
    }

    public void settle(long deliveryTag, Request.AckType ackType) {
        call(new Request.Settle(deliveryTag, false, ackType), Event.Done.class);
    }

    /** Removes every ready message, and returns their bodies. */
    public List<String> drain(String queue) {
        List<String> bodies = new ArrayList<>();
        for (long left = queuedCount(queue); left > 0; left--) {
            bodies.add(textOf(call(new Request.Get(queue, true), Event.Got.class)));
        }
        return bodies;
    }

    public long queuedCount(String queue) {
        return call(new Request.InspectQueue(queue), Event.QueueStatus.class).queuedCount();
    }

    /** Removes and returns the events of one type that answered no request, such as deliveries and confirms. */
    public <E extends Event> List<E> take(Class<E> type) {
        List<E> taken =
                unsolicited.stream().filter(type::isInstance).map(type::cast).toList();
        unsolicited.removeIf(type::isInstance);
        return taken;
    }

    public String textOf(Event.WithMessage event) {
        return new String(broker.bodyOf(event.message()), UTF_8);
    }

    public void declareExchange(String name, ExchangeType type, FieldTable arguments) {
        call(
                new Request.DeclareExchange(new ExchangeDeclaration(name, type, true, false, false, arguments)),
                Event.Done.class);
    }

    public void bind(String exchange, String queue, String key, FieldTable arguments) {
        call(
                new Request.Bind(new Binding(exchange, BindingDestination.queue(queue), key, arguments)),
                Event.Done.class);
    }

    public void publish(String queue, String body, FieldTable headers) {
        publish(TestMessages.message("", queue, body, headers));
    }

    public void control(String action, FieldTable headers) {
        publish(TestMessages.message("waypost.control", action, "", headers));
    }

    public void consume(String queue, FieldTable arguments) {
        call(new Request.Consume(queue, queue, false, false, arguments), Event.ConsumerTag.class);
    }

    /** Removes the deliveries that have come, and returns their bodies. */
    public List<String> received() {
        return take(Event.Delivered.class).stream().map(this::textOf).toList();
    }

    /** Removes the one delivery that has come, and fails unless it has this body. */
    public Event.Delivered receive(String body) {
        List<Event.Delivered> deliveries = take(Event.Delivered.class);
        assertThat(deliveries).map(this::textOf).containsExactly(body);
        return deliveries.get(0);
    }

    /** Fails unless the request is refused, and returns the code and the reason. */
    public String refusalOf(Request request) {
        Refusal refusal = call(request, Event.Refused.class).refusal();
        return refusal.code().number() + " " + refusal.getMessage();
    }

    /** From now on this connection's consumers get no deliveries. */
    public void stopReading() {
        isReading = false;
    }

    public void loseConnection() {
        call(0, new Request.Disconnect(true));
    }

    public void disconnect() {
        call(0, new Request.Disconnect(false));
    }

    private Event call(int channel, Request request) {
        broker.submit(new Submission(peer, List.of(new Command(channel, ANSWERED, true, request)), () -> {}));
        broker.runUntilIdle();
        assertThat(answers).as("the answers to %s", request).hasSize(1);
        return answers.remove(0);
    }
}
