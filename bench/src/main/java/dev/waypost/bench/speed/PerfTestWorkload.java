package dev.waypost.bench.speed;

import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** What PerfTest is asked to do. All messages are persistent and confirmed, and all queues durable. */
enum PerfTestWorkload {
    DURABLE_1K(1, "--size 1024 --confirm 1000 --qos 1000 --multi-ack-every 100"),
    DURABLE_100B(1, "--size 100 --confirm 1000 --qos 1000 --multi-ack-every 100"),
    ACK_EACH(1, "--size 1024 --confirm 200 --qos 250"),
    CONFIRM_EACH(1, "--size 1024 --confirm 1 --qos 250 --producers 16 --consumers 2"),
    QUEUES_50(50, "--size 1024 --confirm 20 --qos 50 --producers 50 --consumers 50"),
    FANOUT_10(10, "--size 1024 --confirm 500 --qos 500 --multi-ack-every 100 --type fanout --consumers 10"),
    LATENCY_5K(1, "--size 1024 --confirm 1000 --qos 1000 --rate 5000");

    private final int queues;
    private final String options;

    PerfTestWorkload(int queues, String options) {
        this.queues = queues;
        this.options = options;
    }

    List<String> queues(String name) {
        return IntStream.rangeClosed(1, queues)
                .mapToObj(number -> name + "-" + number)
                .toList();
    }

    /** {@code name} is the exchange's name, and the prefix of the queues' names. */
    List<String> arguments(String name) {
        String where = queues == 1
                ? "--queue " + queues(name).get(0)
                : "--queue-pattern %s-%%d --queue-pattern-from 1 --queue-pattern-to %d".formatted(name, queues);
        return List.of("--flag persistent --auto-delete false --exchange %s %s %s"
                .formatted(name, where, options)
                .split(" "));
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
