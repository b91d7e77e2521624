package dev.waypost.engine;

import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.engine.runtime.BrokenInvariant;
import dev.waypost.store.disk.StoreException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a bug in the handling of one request from stopping the engine, as long as the state is still consistent. */
final class RequestFailures {
    private static final Logger LOG = LoggerFactory.getLogger(RequestFailures.class);

    private RequestFailures() {}

    /** Returns the refusal to answer with. Rethrows a failure of the store, or a broken invariant. */
    static Refusal toRefusal(RuntimeException failure) {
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
