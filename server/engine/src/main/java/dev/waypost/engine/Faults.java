package dev.waypost.engine;

import dev.waypost.engine.fact.BrokenInvariant;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.refusal.ReplyCode;
import dev.waypost.store.disk.StoreException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a bug that one request meets from stopping the engine, where the state is still sound. */
final class Faults {
    private static final Logger LOG = LoggerFactory.getLogger(Faults.class);

    private Faults() {}

    /** Returns the refusal to answer with. Throws the failure if the store or the state itself has failed. */
    static Refusal contain(RuntimeException failure) {
        if (failure instanceof Refusal refusal) {
            return refusal;
        }
        if (failure instanceof BrokenInvariant || failure instanceof StoreException) {
            throw failure;
        }
        LOG.error("a request failed inside the broker", failure);
        return ReplyCode.INTERNAL_ERROR.because("the request failed inside the broker; its log says why");
    }
}
