package dev.waypost.bus.internal.consume;

import dev.waypost.bus.Interceptor;
import dev.waypost.bus.internal.codec.EnvelopeDecoder;
import dev.waypost.bus.internal.store.BusTransactions;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What every {@link HandlerAttempt} of a bus works with. A subscription may override the two durations.
 *
 * @param transactions null if the bus has no database
 */
public record AttemptContext(
        EnvelopeDecoder decoder,
        List<Interceptor> interceptors,
        @Nullable BusTransactions transactions,
        DeliverySettler settler,
        Duration handlerTimeout,
        Duration inboxRetention) {}
