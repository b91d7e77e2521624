package dev.waypost.bench;

import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Shows that one old message does not keep the journal that was written after it. */
@Command(
        name = "pinning",
        description = "Leaves one message unacknowledged while traffic passes through another queue.")
final class PinningScenario implements Callable<Integer> {
    private static final int STEP_BYTES = 8 << 20;

    @Mixin
    BrokerOptions options = new BrokerOptions();

    @Option(names = "--traffic-mib", description = "How much passes through the other queue.")
    long trafficMebibytes = 3 * 1024;

    @Option(names = "--body-bytes", description = "The size of each message.")
    int bodyBytes = 16 * 1024;

    @Option(names = "--history-size", description = "The broker's setting.")
    String historySize = "64MiB";

    @Override
    public Integer call() throws Exception {
        SeededBodies bodies = new SeededBodies(bodyBytes);
        try (BrokerProcess broker = options.newBroker("--history-size=" + historySize)) {
            broker.start();
            new NumberedPublisher(broker, "pinned", bodies).publishUpTo(1);
            new CheckingConsumer(broker, "pinned", bodies).next();

            long peakMebibytes = passTraffic(broker, bodies);
            broker.kill();
            System.out.printf(
                    "data folder after %,d MiB: %,d MiB, at most %,d MiB%n",
                    trafficMebibytes, broker.dataMebibytes(), peakMebibytes);

            broker.start();
            if (!new CheckingConsumer(broker, "pinned", bodies)
                    .next()
                    .getEnvelope()
                    .isRedeliver()) {
                throw new IllegalStateException("the unacknowledged message came back without the redelivered flag");
            }
            System.out.println("the unacknowledged message was delivered again after kill -9");
        }
        return ExitCode.OK;
    }

    /** In steps, so that no backlog adds to the folder. Returns the folder's largest size, in MiB. */
    private long passTraffic(BrokerProcess broker, SeededBodies bodies) throws Exception {
        long messages = (trafficMebibytes << 20) / bodyBytes;
        NumberedPublisher publisher = new NumberedPublisher(broker, "traffic", bodies);
        CheckingConsumer consumer = new CheckingConsumer(broker, "traffic", bodies);
        Stopwatch passing = new Stopwatch();
        long peakMebibytes = 0;
        long passed = 0;
        while (passed < messages) {
            passed = Math.min(messages, passed + Math.max(1, STEP_BYTES / bodyBytes));
            publisher.publishUpTo(passed);
            consumer.receiveUpTo(passed);
            peakMebibytes = Math.max(peakMebibytes, broker.dataMebibytes());
        }
        System.out.println("passed: " + passing.rateOf(messages));
        return peakMebibytes;
    }
}
