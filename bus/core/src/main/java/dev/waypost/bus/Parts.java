package dev.waypost.bus;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What every group of a bus works with. The consumed zone is empty for all. */
record Parts(
        Convention convention,
        Packer packer,
        Unpacker unpacker,
        Publisher publisher,
        Events events,
        List<Interceptor> interceptors,
        @Nullable Storage storage,
        ThreadFactory handlerThreads,
        Consumer<DeadLetter> onDead,
        Duration inboxRetention,
        Duration deliveryTimeout,
        Duration handlerTimeout,
        boolean hasBrokerGroups,
        String consumedZone) {}
