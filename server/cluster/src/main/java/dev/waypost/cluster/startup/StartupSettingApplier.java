package dev.waypost.cluster.startup;

import dev.waypost.broker.Broker;
import dev.waypost.broker.DefinitionsSource;
import dev.waypost.broker.HttpPlugin;
import dev.waypost.broker.cluster.RpcStream;
import dev.waypost.cluster.replica.LeaderListener;
import dev.waypost.engine.api.view.StateMemoryView;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** On the leader: takes the {@link StartupSettings} of every node, its own too, and applies those that are new. */
final class StartupSettingApplier implements LeaderListener {
    /** The heap that an import takes, in multiples of its file. */
    private static final long IMPORT_MEMORY_FACTOR = 6;

    private final Executor threads;
    private volatile @Nullable Broker leading;

    StartupSettingApplier(Executor threads) {
        this.threads = threads;
    }

    @Override
    public void onStartedLeading(Broker broker) {
        leading = broker;
    }

    @Override
    public void onStoppedLeading() {
        leading = null;
    }

    /** A call that fails may be repeated. A refusal is final. */
    RpcStream.Handler newHandler() {
        return new RpcStream.Handler() {
            private final ByteArrayOutputStream value = new ByteArrayOutputStream();
            private @Nullable SettingOffer offer;

            @Override
            public CompletableFuture<Encoder> answer(Decoder request) {
                SettingOffer known = offer == null ? SettingOffer.read(request) : offer;
                offer = known;
                if (request.hasMore()) {
                    value.writeBytes(request.bytes());
                }
                return CompletableFuture.supplyAsync(() -> take(known, value), threads);
            }
        };
    }

    /** One at a time, so that nodes which start together with the same file have it imported once. */
    private synchronized Encoder take(SettingOffer offer, ByteArrayOutputStream value) {
        Broker broker = leading;
        if (broker == null) {
            throw new IllegalStateException("this node does not lead");
        }
        try {
            if (broker.ask(
                    (engine, admin) -> admin.startupSettings().isNew(offer.setting(), offer.node(), offer.digest()))) {
                requireMemory(broker, offer);
                if (value.size() < offer.sizeBytes()) {
                    return SettingOffer.Answer.SEND_MORE.write();
                }
                apply(broker, offer, value.toByteArray());
            }
        } catch (IOException refused) {
            if (!broker.context().isRunning()) {
                throw new UncheckedIOException(refused);
            }
            return SettingOffer.Answer.REFUSED.write().text(String.valueOf(refused.getMessage()));
        }
        // Only now, so that an import which a crash has cut short is repeated.
        return broker.ask((engine, admin) -> {
            admin.startupSettings().record(offer.setting(), offer.node(), offer.digest());
            return SettingOffer.Answer.DONE.write();
        });
    }

    /** The leader is serving clients, and must not run out of heap for another node's file. */
    private static void requireMemory(Broker broker, SettingOffer offer) throws IOException {
        StateMemoryView state = broker.ask((engine, admin) -> admin.hosts().memoryUsage());
        long usedBytes =
                state.bytesByHost().values().stream().mapToLong(Long::longValue).sum();
        long neededBytes = IMPORT_MEMORY_FACTOR * offer.sizeBytes();
        if (neededBytes - broker.context().budgets().memory().limitBytes()
                > Math.max(0, state.limitBytes() - usedBytes)) {
            throw DefinitionsSource.cannotImport(
                    offer.source(),
                    "that takes %d bytes of heap, which the leader does not have free".formatted(neededBytes));
        }
    }

    private static void apply(Broker broker, SettingOffer offer, byte[] value) throws IOException {
        switch (offer.setting()) {
            case SettingOffer.DEFINITIONS ->
                HttpPlugin.provider().importDefinitions(broker.context(), new DefinitionsSource(offer.source(), value));
            case SettingOffer.VIRTUAL_HOSTS ->
                broker.ask((engine, admin) -> {
                    new Decoder(value).list(Decoder::text).forEach(engine::ensureVirtualHost);
                    return null;
                });
            default -> throw new IOException("the leader does not know the setting " + offer.setting());
        }
    }
}
