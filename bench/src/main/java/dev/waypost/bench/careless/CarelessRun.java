package dev.waypost.bench.careless;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.rabbitmq.client.ShutdownSignalException;
import dev.waypost.bench.BrokerProcess;
import dev.waypost.bench.Stopwatch;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;

/** Takes a broker through one careless client and two restarts, and prints a line for each finding. */
final class CarelessRun {
    /** Time for work that the client has caused, such as expiry, to show in the bystander's latency. */
    private static final Duration SETTLE_TIME = Duration.ofSeconds(2);

    private static final Duration STEP_TIMEOUT = Duration.ofMinutes(2);

    private final BrokerProcess broker;
    private final Duration patience;

    CarelessRun(BrokerProcess broker, Duration patience) {
        this.broker = broker;
        this.patience = patience;
    }

    boolean survives(CarelessClient client) throws Exception {
        broker.start();
        boolean served;
        try (ClientSession session = new ClientSession(broker)) {
            Bystander bystander;
            try {
                client.prepare(broker, session);
                bystander = new Bystander(broker);
            } catch (IOException | ShutdownSignalException failed) {
                print("broker", "FAILED before the client came: " + failed);
                return false;
            }
            try (bystander) {
                print("client", runClient(client, session));
                report("newcomer", () -> Bystander.serveNewClient(broker));
                served = report("bystander", bystander::stop);
            }
            served &= report("broker", this::condition);
            broker.kill();
        }
        boolean restarted = report("after kill -9", this::restart)
                && report("after a stop", () -> {
                    broker.stop();
                    return restart();
                });
        return served && restarted;
    }

    private String runClient(CarelessClient client, ClientSession session) throws InterruptedException {
        Stopwatch running = new Stopwatch();
        Future<?> work = begin(() -> {
            client.run(session);
            return client;
        });
        String ending;
        try {
            work.get(patience.toMillis(), MILLISECONDS);
            ending = "done";
        } catch (TimeoutException stillAtIt) {
            ending = "slowed";
        } catch (ExecutionException failed) {
            ending = "ended by " + failed.getCause();
        }
        double seconds = running.seconds();
        Thread.sleep(SETTLE_TIME.toMillis());
        return "after %.1f s %s%s".formatted(seconds, session.refusal().orElse(ending), session.remark());
    }

    private String condition() throws Exception {
        if (!broker.isRunning()) {
            throw new IllegalStateException("it died with status " + broker.exitStatus());
        }
        return "up, with %.0f MiB of live heap".formatted(broker.gauges().liveHeapMebibytes());
    }

    private String restart() throws Exception {
        Stopwatch starting = new Stopwatch();
        broker.start();
        return "ready in %.1f s, a newcomer %s".formatted(starting.seconds(), Bystander.serveNewClient(broker));
    }

    /** Returns whether the step succeeded. */
    private static boolean report(String subject, Callable<String> step) throws InterruptedException {
        try {
            print(subject, begin(step).get(STEP_TIMEOUT.toMillis(), MILLISECONDS));
            return true;
        } catch (TimeoutException stuck) {
            print(subject, "FAILED: no answer in " + STEP_TIMEOUT.toSeconds() + " s");
        } catch (ExecutionException failed) {
            Throwable cause = failed;
            while (cause.getCause() != null) {
                cause = cause.getCause();
            }
            print(subject, "FAILED: " + cause);
        }
        return false;
    }

    /** Work that is stuck on a socket ends when the broker is killed. */
    private static <T> Future<T> begin(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        new Thread(task, "careless").start();
        return task;
    }

    private static void print(String subject, String finding) {
        System.out.printf("  %-14s %s%n", subject, finding);
    }
}
