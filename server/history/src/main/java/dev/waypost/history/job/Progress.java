package dev.waypost.history.job;

import dev.waypost.engine.access.Permission;
import dev.waypost.engine.admin.Office;
import dev.waypost.engine.bulk.BulkJob;
import dev.waypost.engine.bulk.JobOrder;
import dev.waypost.engine.refusal.ReplyCode;
import dev.waypost.history.story.Desk;
import dev.waypost.history.story.Reading;
import java.util.Optional;
import java.util.function.BiFunction;

/** Reads and updates a job's record in the engine, for the one thread that runs the job. */
final class Progress {
    private final Desk desk;
    private BulkJob job;

    Progress(Desk desk, BulkJob job) {
        this.desk = desk;
        this.job = job;
    }

    BulkJob job() {
        return job;
    }

    /**
     * Has the engine make a change and record the job's new state, as one atomic unit.
     *
     * @throws Halted if the job has been stopped, or the broker is stopping
     */
    void update(BiFunction<Office, BulkJob, BulkJob> change) {
        // A stopping broker cuts searches short, and a partial result must not be recorded as complete.
        if (!desk.isRunning()) {
            throw new Halted();
        }
        JobOrder order = job.order();
        job = desk.ask(office -> Optional.ofNullable(office.jobs().find(order.id()))
                        .filter(present -> present.phase().isActive())
                        .map(present -> {
                            requireSameRights(office, order);
                            return change.apply(office, present);
                        }))
                .orElseThrow(Halted::new);
    }

    private static void requireSameRights(Office office, JobOrder order) {
        String user = order.by().user();
        Permission permission = office.accounts().findPermission(user, order.host());
        if (permission == null || Reading.hashOfRights(office, permission) != order.rights()) {
            throw ReplyCode.ACCESS_REFUSED.because("the permissions of user '" + user + "' have changed");
        }
    }

    /** Ends the thread's work, and leaves the job's record as it is. */
    static final class Halted extends RuntimeException {
        Halted() {
            super(null, null, false, false);
        }
    }
}
