package dev.waypost.history.job;

import dev.waypost.engine.admin.Office;
import dev.waypost.engine.chronicle.Signature;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.history.story.Reading;
import dev.waypost.history.story.Stored;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.segment.Extent;
import org.jspecify.annotations.Nullable;

/**
 * What a bulk job does. The job first finds its targets and stores them as its <em>set</em>, and later acts on exactly
 * those. Each action checks the same permissions as the AMQP operations that it replaces.
 *
 * @param <T> a target: what the set stores for each message
 */
public abstract sealed class Action<T> permits Resend, EndDelay, Clear {
    static Action<?> read(String name, Decoder in) {
        return switch (name) {
            case Resend.NAME -> Resend.read(in);
            case EndDelay.CANCEL, EndDelay.RELEASE -> new EndDelay(Selection.read(in), name.equals(EndDelay.CANCEL));
            case Clear.REDRIVE, Clear.DISCARD -> Clear.read(in, name.equals(Clear.REDRIVE));
            default -> throw Refusal.preconditionFailed("this version does not know the action '" + name + "'");
        };
    }

    abstract String name();

    abstract void writeTo(Encoder out);

    /** Adds the targets in the order in which they are to be acted on. */
    abstract void find(SetBuilder<T> set);

    abstract void writeTarget(T target, Encoder out);

    abstract T readTarget(Decoder in);

    abstract Extent blobOf(T target);

    abstract Step stepFor(T target, Stored stored, Reading reading, Signature by);

    /** What the engine is to do for one message, and how much that writes. */
    record Step(long sizeBytes, Effect effect) {}

    interface Effect {
        /** Runs on the engine's thread. Returns why the message was skipped, or null if it was not. */
        @Nullable
        Skip apply(Office office);
    }
}
