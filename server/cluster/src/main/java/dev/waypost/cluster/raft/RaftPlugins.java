package dev.waypost.cluster.raft;

import static java.util.Objects.requireNonNull;

import com.alipay.sofa.jraft.ReplicatorGroup;
import com.alipay.sofa.jraft.option.RpcOptions;
import com.alipay.sofa.jraft.rpc.InvokeCallback;
import com.alipay.sofa.jraft.rpc.InvokeContext;
import com.alipay.sofa.jraft.rpc.RaftRpcFactory;
import com.alipay.sofa.jraft.rpc.RpcClient;
import com.alipay.sofa.jraft.rpc.RpcServer;
import com.alipay.sofa.jraft.util.Endpoint;
import com.alipay.sofa.jraft.util.JRaftSignalHandler;
import com.alipay.sofa.jraft.util.SPI;
import com.alipay.sofa.jraft.util.timer.DefaultRaftTimerFactory;
import com.alipay.sofa.jraft.util.timer.DefaultTimer;
import com.alipay.sofa.jraft.util.timer.Timer;
import com.google.protobuf.Message;
import org.jspecify.annotations.Nullable;

/** What SOFAJRaft finds through {@code META-INF/services}, once for the JVM. */
public final class RaftPlugins {
    private RaftPlugins() {}

    /** Gives each Raft server the {@link RaftTransport} in its options, in place of a network stack of its own. */
    @SPI(priority = 1)
    public static final class Transports implements RaftRpcFactory {
        @Override
        public RpcClient createRpcClient(ConfigHelper<RpcClient> helper) {
            return new TransportClient();
        }

        @Override
        public RpcServer createRpcServer(Endpoint endpoint, ConfigHelper<RpcServer> helper) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void registerProtobufSerializer(String className, Object... arguments) {}
    }

    /**
     * The timers for elections wait for the disk, so each server has its own. They sleep, where the library's own would
     * wake a thousand times a second.
     */
    @SPI(priority = 1)
    public static final class Timers extends DefaultRaftTimerFactory {
        @Override
        public Timer createTimer(String name) {
            return new DefaultTimer(1, name);
        }
    }

    /**
     * The library takes over SIGUSR2, unless one of its handlers fails to load. The JVM needs that signal to suspend
     * threads, as for a profile, and each would leave files in the working directory.
     */
    public static final class NoSignalHandler implements JRaftSignalHandler {
        public NoSignalHandler() {
            throw new UnsupportedOperationException("SIGUSR2 is left to the JVM, as intended");
        }

        @Override
        public void handle(String signal) {}
    }

    private static final class TransportClient implements RpcClient {
        private @Nullable RaftTransport transport;

        @Override
        public boolean init(RpcOptions options) {
            transport = ((RaftServerOptions) options).transport();
            return true;
        }

        @Override
        public void invokeAsync(
                Endpoint to, Object request, InvokeContext context, InvokeCallback callback, long timeoutMillis) {
            requireNonNull(transport).send(PeerIds.nameOf(to), (Message) request, callback);
        }

        /** The library would otherwise wait for a connection under its lock. A request without a link just fails. */
        @Override
        public boolean checkConnection(Endpoint to) {
            return true;
        }

        @Override
        public boolean checkConnection(Endpoint to, boolean createIfAbsent) {
            return true;
        }

        @Override
        public Object invokeSync(Endpoint to, Object request, InvokeContext context, long timeoutMillis) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void closeConnection(Endpoint to) {}

        @Override
        public void registerConnectEventListener(ReplicatorGroup replicators) {}

        @Override
        public void shutdown() {}
    }
}
