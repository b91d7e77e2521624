package dev.waypost.engine.api.admin;

import dev.waypost.engine.api.fact.EnumCodes;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.function.IntFunction;

/**
 * An immutable snapshot of a bulk action, such as a redrive of many dead letters.
 *
 * @param dryRun the job has not been confirmed
 * @param error why the job failed; otherwise empty
 */
public record BulkJob(
        BulkJobSpec spec, Phase phase, boolean dryRun, BulkJobProgress counts, String error, long changedAtMillis) {
    public String id() {
        return spec.id();
    }

    public static BulkJob read(Decoder in) {
        return new BulkJob(
                BulkJobSpec.read(in),
                Phase.BY_CODE.apply(in.smallNumber()),
                in.flag(),
                BulkJobProgress.read(in),
                in.text(),
                in.number());
    }

    public void writeTo(Encoder out) {
        spec.writeTo(out);
        counts.writeTo(out.number(phase.code).flag(dryRun));
        out.text(error).number(changedAtMillis);
    }

    /** Each phase has the code that it is stored under. */
    public enum Phase {
        /** The job is collecting its set of messages. */
        COUNTING(1),
        /** A dry run has its set of messages, and waits for a confirmation. */
        COUNTED(2),
        RUNNING(3),
        DONE(4),
        FAILED(5),
        STOPPED(6);

        private static final IntFunction<Phase> BY_CODE = EnumCodes.lookUp(values(), phase -> phase.code);

        private final int code;

        Phase(int code) {
            this.code = code;
        }

        /** Whether the job has work left for a background thread. */
        public boolean isActive() {
            return this == COUNTING || this == RUNNING;
        }

        public boolean hasEnded() {
            return !isActive() && this != COUNTED;
        }
    }
}
