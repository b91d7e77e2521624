package dev.waypost.bus;

import dev.waypost.bus.internal.codec.EnvelopeDecoder;
import dev.waypost.bus.internal.codec.EnvelopeEncoder;
import dev.waypost.bus.internal.codec.WireConvention;
import dev.waypost.bus.internal.publish.EventDispatcher;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What every group of a bus works with. The consumed zone is empty for all. */
record Parts(
        WireConvention convention,
        EnvelopeEncoder encoder,
        EnvelopeDecoder decoder,
        Publisher publisher,
        EventDispatcher events,
        List<Interceptor> interceptors,
        @Nullable Store store,
        ThreadFactory handlerThreads,
        Consumer<DeadLetter> onDead,
        Duration inboxRetention,
        Duration deliveryTimeout,
        Duration handlerTimeout,
        boolean hasBrokerGroups,
        String consumedZone) {}
