package dev.waypost.examples;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.waypost.Waypost;
import dev.waypost.examples.bus.Checkout;
import dev.waypost.examples.bus.OrderSaga;
import dev.waypost.examples.bus.Permissions;
import dev.waypost.examples.bus.Resignation;
import dev.waypost.examples.bus.UnpaidOrder;
import dev.waypost.junit.WaypostExtension;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs each example as a reader would, in a process of its own, which also shows that it ends by itself. */
@ExtendWith(WaypostExtension.class)
class ExamplesTest {
    private static final int PATIENCE_SECONDS = 180;

    static Stream<Arguments> examples() {
        return Stream.of(
                        both(Delay.class, "delay.py", """
                        Scheduled reminder-1 in 500 ms
                        Scheduled reminder-2 in 1000 ms
                        Scheduled receipt-1 in 0 ms
                        Order 1 is paid: cancelled reminder-1
                        Received receipt-1
                        Received reminder-2
                        """),
                        both(Expiry.class, "expiry.py", """
                        Offered quote 1 for an hour
                        Offered quote 2 for 500 ms
                        Expired: quote 2
                        Still open: quote 1
                        """),
                        both(Retry.class, "retry.py", """
                        The bank is down (earlier failures: 0)
                        The bank is down (earlier failures: 1)
                        The bank is down (earlier failures: 2)
                        The bank is down (earlier failures: 3)
                        In example.payments.dead: payment 1
                        """),
                        both(Order.class, "order.py", """
                        Still working on: order 1 placed
                        Done: order 2 placed
                        Done: order 2 paid
                        Done: order 1 placed
                        Done: order 1 paid
                        """),
                        both(Deduplication.class, "deduplication.py", """
                        Confirmed payment-1
                        Confirmed payment-1
                        Confirmed payment-2
                        Charged 25 EUR for payment-1
                        Charged 25 EUR for payment-2
                        """),
                        both(TwoPhase.class, "two_phase.py", """
                        Prepared order 1
                        Decided: commit
                        Prepared order 2
                        Decided: rollback
                        Prepared order 3
                        The broker asks about order 3, which was saved
                        Decided: commit
                        Received order 1
                        Received order 3
                        """),
                        both(Tags.class, "tags.py", """
                        Shipping order 1: express
                        Shipping order 2: express, fragile
                        Shipping order 3: bulky
                        example.courier got order 1
                        example.courier got order 2
                        example.insurer got order 2
                        """),
                        both(RateLimit.class, "rate_limit.py", """
                        Queued 5 payouts at once
                        Sent payout 1
                        Sent payout 2
                        Sent payout 3
                        Sent payout 4
                        Sent payout 5
                        That took more than a second
                        """),
                        both(ConsumerTimeout.class, "consumer_timeout.py", """
                        The active worker hangs on invoice 1
                        The broker cancelled the active worker
                        The standby booked invoice 1
                        """),
                        List.of(arguments(FirstBus.class.getName(), """
                        Rolled back: ada still has a loan
                        Received Resigned[account=bob]
                        """)),
                        both(Control.class, "control.py", """
                        refund 1 -> retry: the bank is busy
                        refund 1 -> dead: the account is closed
                        In example.refunds.dead: refund 1, because the account is closed
                        """))
                .flatMap(List::stream);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("examples")
    void printsTheSameStoryOnEveryRun(String program, String story, Waypost broker, @TempDir Path folder)
            throws Exception {
        List<String> command = new ArrayList<>(program.endsWith(".py") ? python(program) : java(program));
        command.add(broker.amqpUri().toString());

        assertThat(outputOf(command, folder)).as("first run").isEqualToNormalizingNewlines(story);
        assertThat(outputOf(command, folder)).as("second run").isEqualToNormalizingNewlines(story);
    }

    static Stream<Arguments> busExamples() {
        return Stream.of(
                arguments(Resignation.class, """
                HR: rolled back after publishing, because clerk still has a loan
                HR: buyer resigned
                BPM started: [hand-over of buyer]
                SSO disabled: [buyer]
                """),
                arguments(UnpaidOrder.class, """
                At first: [kettle paid, teapot unpaid]
                After the time to pay: [kettle paid, teapot cancelled]
                """),
                arguments(Checkout.class, """
                        Ordered 2 kettles
                          orders [2], stock {FREE=3, RESERVED=0, SPENT=2}, payment {FREE=40, RESERVED=0, SPENT=60}
                        No order for 9 kettles: stock cannot reserve 9
                          orders [2], stock {FREE=3, RESERVED=0, SPENT=2}, payment {FREE=40, RESERVED=0, SPENT=60}
                        No order for 3 kettles: payment cannot reserve 90
                          orders [2], stock {FREE=3, RESERVED=0, SPENT=2}, payment {FREE=40, RESERVED=0, SPENT=60}
                        """),
                arguments(OrderSaga.class, """
                A kettle for 30: CONFIRMED
                A kettle for 500: DECLINED
                A kettle for 40, while payments are down: TIMED_OUT
                Charges: [30 paid, 40 refunded], free kettles: 2
                """),
                arguments(Permissions.class, """
                auditor: [grant read, grant write, revoke write, grant approve]
                buyer: [grant read, grant write, revoke write, grant approve]
                clerk: [grant read, grant write, revoke write, grant approve]
                Several instances shared the work
                """));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("busExamples")
    void aBusExampleNeedsNothingButItsCommand(Class<?> program, String story, @TempDir Path folder) throws Exception {
        assertThat(outputOf(java(program.getName()), folder)).isEqualToNormalizingNewlines(story);
    }

    private static List<Arguments> both(Class<?> mainClass, String script, String story) {
        return List.of(arguments(mainClass.getName(), story), arguments(script, story));
    }

    private static List<String> java(String mainClass) {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        return List.of(java, "-XX:TieredStopAtLevel=1", "-cp", System.getProperty("java.class.path"), mainClass);
    }

    private static List<String> python(String script) throws InterruptedException {
        for (String python : List.of("python3", "/usr/bin/python3")) {
            if (hasPika(python)) {
                // Unbuffered, so that a script that hangs shows how far it came.
                return List.of(python, "-u", Path.of("python", script).toString());
            }
        }
        String problem = "neither python3 nor /usr/bin/python3 has pika: install python3-pika";
        assertThat(System.getenv("CI")).withFailMessage(problem).isNotEqualTo("true");
        System.err.println("Skipping " + script + ", because " + problem);
        return abort(problem);
    }

    private static boolean hasPika(String python) throws InterruptedException {
        var probe = new ProcessBuilder(python, "-c", "import pika").redirectError(Redirect.DISCARD);
        try {
            return probe.start().waitFor() == 0;
        } catch (IOException notInstalled) {
            return false;
        }
    }

    private static String outputOf(List<String> command, Path folder) throws IOException, InterruptedException {
        Path output = folder.resolve("output");
        Path errors = folder.resolve("errors");
        Process process = new ProcessBuilder(command)
                .redirectOutput(output.toFile())
                .redirectError(errors.toFile())
                .start();
        try {
            boolean ended = process.waitFor(PATIENCE_SECONDS, SECONDS);
            String printed = Files.readString(output) + Files.readString(errors);
            assertThat(ended).as("ends by itself, after printing:%n%s", printed).isTrue();
            assertThat(process.exitValue())
                    .as("exit code, after printing:%n%s", printed)
                    .isZero();
            return Files.readString(output);
        } finally {
            process.destroyForcibly();
        }
    }
}
