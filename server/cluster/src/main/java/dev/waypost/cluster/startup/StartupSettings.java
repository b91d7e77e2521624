package dev.waypost.cluster.startup;

import dev.waypost.broker.BrokerSettings;
import dev.waypost.broker.DefinitionsSource;
import dev.waypost.broker.cluster.RpcStream;
import dev.waypost.cluster.replica.LeaderEvents;
import dev.waypost.cluster.rpc.RpcLinks;
import dev.waypost.engine.api.message.IdHash;
import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The settings of this node that change the cluster's state: its virtual hosts and its definitions file. It offers
 * them to the leader once, as it starts, and the leader applies those that are new. An election applies nothing, so it
 * cannot undo what an operator has changed since.
 */
public final class StartupSettings {
    private static final Logger LOG = LoggerFactory.getLogger(StartupSettings.class);
    private static final int PIECE_BYTES = 1 << 20;
    private static final long RETRY_MILLIS = 50;

    private final RpcLinks rpc;
    private final LeaderEvents leaders;
    private final Executor threads;
    private final StartupSettingApplier applier;
    private final ArrayDeque<Value> unsettled = new ArrayDeque<>();
    private volatile boolean areInEffect;

    private record Value(SettingOffer offer, ByteBuffer bytes) {}

    /** Reads the definitions file, or throws one line for the user. */
    public StartupSettings(BrokerSettings settings, RpcLinks rpc, LeaderEvents leaders, Executor threads)
            throws IOException {
        this.rpc = rpc;
        this.leaders = leaders;
        this.threads = threads;
        this.applier = new StartupSettingApplier(threads);
        if (!settings.virtualHosts().isEmpty()) {
            Encoder names = new Encoder().list(new TreeSet<>(settings.virtualHosts()), (name, out) -> out.text(name));
            add(SettingOffer.VIRTUAL_HOSTS, "", names.toByteArray());
        }
        Path file = settings.http().definitions();
        if (file != null) {
            DefinitionsSource definitions = DefinitionsSource.read(file);
            add(SettingOffer.DEFINITIONS, definitions.name() + " of node " + rpc.node(), definitions.json());
        }
        rpc.serve(SettingOffer.SERVICE, applier::newHandler);
        leaders.subscribe(applier);
    }

    /**
     * Offers the settings in the background, for as long as it takes a leader to answer.
     *
     * @param whenRefused is given one line for the user
     */
    public void offer(Runnable whenInEffect, Consumer<Throwable> whenRefused) {
        threads.execute(() -> {
            try {
                while (!unsettled.isEmpty()) {
                    offerFirst();
                }
                areInEffect = true;
                whenInEffect.run();
            } catch (IOException | RuntimeException failure) {
                whenRefused.accept(failure);
            } catch (InterruptedException stopping) {
                Thread.currentThread().interrupt();
            }
        });
    }

    /** Until they are, the node lets no client in. */
    public boolean areInEffect() {
        return areInEffect;
    }

    private void add(String setting, String source, byte[] bytes) {
        IdHash hash = IdHash.of(bytes);
        String digest = "%016x%016x".formatted(hash.high(), hash.low());
        unsettled.addLast(
                new Value(new SettingOffer(setting, rpc.node(), source, digest, bytes.length), ByteBuffer.wrap(bytes)));
    }

    private void offerFirst() throws IOException, InterruptedException {
        Value value = unsettled.getFirst();
        String leader = leaders.leader();
        try (RpcStream stream = rpc.node().equals(leader)
                ? direct(applier.newHandler())
                : rpc.open(leader, SettingOffer.SERVICE).get()) {
            Decoder answer = stream.call(value.offer().write()).get();
            for (ByteBuffer rest = value.bytes().duplicate(); wantsMore(answer); ) {
                ByteBuffer piece = WireStrings.take(rest, Math.min(PIECE_BYTES, rest.remaining()));
                answer = stream.call(new Encoder().bytes(piece)).get();
            }
            unsettled.removeFirst();
        } catch (ExecutionException noLeader) {
            LOG.debug("no leader has taken the setting {} yet", value.offer().setting(), noLeader);
            Thread.sleep(RETRY_MILLIS);
        }
    }

    private static boolean wantsMore(Decoder answer) throws IOException {
        return switch (SettingOffer.Answer.valueOf(answer.text())) {
            case SEND_MORE -> true;
            case DONE -> false;
            case REFUSED -> throw new IOException(answer.text());
        };
    }

    private static RpcStream direct(RpcStream.Handler handler) {
        return new RpcStream() {
            @Override
            public CompletableFuture<Decoder> call(Encoder request) {
                return handler.answer(new Decoder(request.toByteArray()))
                        .thenApply(answer -> new Decoder(answer.toByteArray()));
            }

            @Override
            public void close() {}
        };
    }
}
