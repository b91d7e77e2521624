package dev.waypost.history.job;

import dev.waypost.engine.api.access.Permission;
import dev.waypost.engine.api.admin.AdminApi;
import dev.waypost.engine.api.admin.BulkJob;
import dev.waypost.engine.api.admin.BulkJobSpec;
import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.history.trace.BrokerAccess;
import dev.waypost.history.trace.HistoryReader;
import java.util.Optional;
import java.util.function.BiFunction;

/** Reads and updates a job's record in the engine, for the one thread that runs the job. */
final class JobHandle {
    private final BrokerAccess broker;
    private final int shard;
    private BulkJob job;

    JobHandle(BrokerAccess broker, int shard, BulkJob job) {
        this.shard = shard;
        this.broker = broker;
        this.job = job;
    }

    /** The shard that keeps the job. */
    int shard() {
        return shard;
    }

    BulkJob job() {
        return job;
    }

    /**
     * Has the engine make a change and record the job's new state, as one atomic unit.
     *
     * @throws Halted if the job has been stopped, or the broker is stopping
     */
    void update(BiFunction<AdminApi, BulkJob, BulkJob> change) {
        // A stopping broker cuts searches short, and a partial result must not be recorded as complete.
        if (!broker.isRunning()) {
            throw new Halted();
        }
        BulkJobSpec spec = job.spec();
        job = broker.callShard(
                        shard,
                        admin -> Optional.ofNullable(admin.jobs().find(spec.id()))
                                .filter(present -> present.phase().isActive())
                                .map(present -> {
                                    requireSameRights(admin, spec);
                                    return change.apply(admin, present);
                                }))
                .orElseThrow(Halted::new);
    }

    private static void requireSameRights(AdminApi admin, BulkJobSpec spec) {
        String user = spec.by().user();
        Permission permission = admin.accounts().findPermission(user, spec.host());
        if (permission == null || HistoryReader.hashOfRights(admin, permission) != spec.permissionHash()) {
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
