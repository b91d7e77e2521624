package dev.waypost.engine;

import dev.waypost.engine.fact.BrokenInvariant;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.refusal.ReplyCode;
import dev.waypost.store.disk.StoreException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a bug in the handling of one request from stopping the engine, as long as the state is still consistent. */
final class Faults {
    private static final Logger LOG = LoggerFactory.getLogger(Faults.class);

    private Faults() {}

    /** Returns the refusal to answer with. Rethrows a failure of the store, or a broken invariant. */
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
