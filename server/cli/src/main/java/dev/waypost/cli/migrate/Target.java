package dev.waypost.cli.migrate;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import dev.waypost.cli.terminal.Failure;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** Puts messages into the target's queues, and waits for their confirms. */
final class Target {
    private final Side side;
    private final Entrances entrances;
    private final Set<Long> unconfirmed = ConcurrentHashMap.newKeySet();
    private final Set<Long> refused = ConcurrentHashMap.newKeySet();
    private volatile boolean returned;

    Target(Side side, Entrances entrances) {
        this.side = side;
        this.entrances = entrances;
        side.tell("ask for confirms", channel -> {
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
        long first = side.ask(attempt, Channel::getNextPublishSeqNo);
        for (Delivery message : messages) {
            side.tell(attempt, channel -> {
                unconfirmed.add(channel.getNextPublishSeqNo());
                entrances.publish(channel, queue, message.getProperties(), message.getBody(), false);
            });
        }
        side.ask(attempt, channel -> channel.waitForConfirms(Side.PATIENCE_MILLIS));
        // A message with no route is confirmed too, after its return.
        if (returned) {
            throw Failure.of("queue '" + queue + "' was deleted or unbound at the target");
        }
        return IntStream.range(0, messages.size())
                .filter(index -> !refused.contains(first + index))
                .mapToObj(messages::get)
                .toList();
    }
}
