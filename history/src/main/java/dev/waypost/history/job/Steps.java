package dev.waypost.history.job;

import dev.waypost.engine.admin.Office;
import dev.waypost.engine.chronicle.Signature;
import dev.waypost.engine.refusal.ReplyCode;
import dev.waypost.history.story.Reading;
import dev.waypost.history.story.Stored;
import dev.waypost.store.segment.Extent;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;

/** What an action works with. It gathers the steps for the engine, and waits for each few to be durable. */
final class Steps {
    private static final int MAX_STEPS = 256;
    private static final int MAX_BYTES = 512 << 10;

    private final Reading reading;
    private final Job job;
    private final Signature signature;
    private List<Predicate<Office>> waiting = new ArrayList<>();
    private long waitingBytes;

    Steps(Reading reading, Job job, Signature signature) {
        this.reading = reading;
        this.job = job;
        this.signature = signature;
    }

    Reading reading() {
        return reading;
    }

    Job job() {
        return job;
    }

    Signature signature() {
        return signature;
    }

    boolean mayGoOn() {
        return job.mayGoOn() && reading.desk().isRunning();
    }

    /**
     * Adds a step, unless this is a dry run, and returns whether to go on.
     *
     * @param bytes how much it writes
     * @param step returns false if its message is no longer there to act on
     */
    boolean add(long bytes, Predicate<Office> step) {
        if (!job.isDryRun()) {
            waiting.add(step);
            waitingBytes += bytes;
            if (waiting.size() == MAX_STEPS || waitingBytes >= MAX_BYTES) {
                flush();
            }
        }
        return mayGoOn();
    }

    /** Reads the message of each thing. One that has left the journal since it was found counts as skipped. */
    <T> void forEachStored(List<T> things, Function<T, Extent> blobOf, BiPredicate<T, Stored> visitor) {
        if (reading.contents().forEach(things, blobOf, visitor) && !things.isEmpty()) {
            flush();
            job.skipTheRest();
        }
    }

    void flush() {
        if (waitingBytes > 0 && reading.desk().hasDiskAlarm()) {
            throw ReplyCode.RESOURCE_ERROR.because("publishers are blocked: low on disk");
        }
        List<Predicate<Office>> steps = waiting;
        waiting = new ArrayList<>();
        waitingBytes = 0;
        reading.desk().ask(office -> {
            if (office.hosts().idOf(reading.host()) != reading.hostId()) {
                throw ReplyCode.NOT_FOUND.because("vhost '" + reading.host() + "' was deleted");
            }
            if (!reading.isStillAllowed(office)) {
                throw ReplyCode.ACCESS_REFUSED.because("the permissions of user '" + job.user() + "' have changed");
            }
            steps.forEach(step -> job.finished(step.test(office)));
            return job;
        });
    }
}
