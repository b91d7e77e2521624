package dev.waypost.cli.migrate;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import dev.waypost.cli.terminal.CommandFailure;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** Puts messages into the target's queues, and waits for their confirms. */
final class TargetPublisher {
    private final MigrationEndpoint endpoint;
    private final EntryExchanges exchanges;
    private final Set<Long> unconfirmed = ConcurrentHashMap.newKeySet();
    private final Set<Long> refused = ConcurrentHashMap.newKeySet();
    private volatile boolean returned;

    TargetPublisher(MigrationEndpoint endpoint, EntryExchanges exchanges) {
        this.endpoint = endpoint;
        this.exchanges = exchanges;
        endpoint.run("ask for confirms", channel -> {
            channel.addReturnListener(message -> returned = true);
            channel.addConfirmListener(
                    (number, multiple) -> answered(number, multiple),
                    (number, multiple) -> refused.addAll(answered(number, multiple)));
            channel.confirmSelect();
        });
    }

    private List<Long> answered(long number, boolean multiple) {
        var numbers =
                multiple ? unconfirmed.stream().filter(each -> each <= number).toList() : List.of(number);
        numbers.forEach(unconfirmed::remove);
        return numbers;
    }

    /** Returns the messages that the target has confirmed, leaving out any that it nacked. */
    List<Delivery> publish(String queue, List<Delivery> messages) {
        String attempt = "publish to queue '" + queue + "'";
        long first = endpoint.call(attempt, Channel::getNextPublishSeqNo);
        for (Delivery message : messages) {
            endpoint.run(attempt, channel -> {
                unconfirmed.add(channel.getNextPublishSeqNo());
                exchanges.publish(channel, queue, message.getProperties(), message.getBody(), false);
            });
        }
        endpoint.call(attempt, channel -> channel.waitForConfirms(MigrationEndpoint.TIMEOUT_MILLIS));
        // A message with no route is confirmed too, after its return.
        if (returned) {
            throw CommandFailure.of("queue '" + queue + "' was deleted or unbound at the target");
        }
        return IntStream.range(0, messages.size())
                .filter(index -> !refused.contains(first + index))
                .mapToObj(messages::get)
                .toList();
    }
}
