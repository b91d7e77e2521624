package dev.waypost.bench.cluster;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.Method;
import com.sun.jdi.ReferenceType;
import com.sun.jdi.VMDisconnectedException;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.AttachingConnector;
import com.sun.jdi.connect.IllegalConnectorArgumentsException;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.event.EventSet;
import com.sun.jdi.request.BreakpointRequest;
import com.sun.jdi.request.EventRequest;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Stalls the disk of another JVM until it is closed. It attaches as a debugger, and holds each thread at the last Java
 * method before the system call. So it needs neither root nor any code in the broker, and the other threads run on.
 */
public final class DiskFault implements AutoCloseable {
    /** Beneath {@code FileChannel}'s own locks, so that a close waits for a held call as it would for a real one. */
    private static final String DISPATCHER = "sun.nio.ch.FileDispatcherImpl";

    private static final List<String> SYNCS = List.of("force");
    private static final List<String> SYNCS_AND_WRITES = List.of("force", "write", "pwrite", "writev");

    private static final long LAST_EVENT_MILLIS = 200;

    private final VirtualMachine target;
    private volatile boolean hasHeldACall;

    DiskFault(int debugPort) throws IOException {
        AttachingConnector socket = Bootstrap.virtualMachineManager().attachingConnectors().stream()
                .filter(connector -> connector.name().equals("com.sun.jdi.SocketAttach"))
                .findFirst()
                .orElseThrow();
        var arguments = socket.defaultArguments();
        requireNonNull(arguments.get("hostname")).setValue("127.0.0.1");
        requireNonNull(arguments.get("port")).setValue(String.valueOf(debugPort));
        try {
            target = socket.attach(arguments);
        } catch (IllegalConnectorArgumentsException refused) {
            throw new IOException(refused);
        }
    }

    /** What the other JVM has to be started with. */
    static String javaOption(int debugPort) {
        return "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,quiet=y,address=127.0.0.1:" + debugPort;
    }

    /** With {@code writesToo} false, writes still reach the page cache. */
    public void hang(boolean writesToo) {
        hold(writesToo ? SYNCS_AND_WRITES : SYNCS, held -> {});
    }

    public void delaySyncs(long millis) {
        hold(
                SYNCS,
                held -> CompletableFuture.delayedExecutor(millis, MILLISECONDS).execute(() -> resume(held)));
    }

    public boolean hasHeldACall() {
        return hasHeldACall;
    }

    /** Lets all held calls go on. */
    @Override
    public void close() {
        try {
            target.eventRequestManager().deleteAllBreakpoints();
            // A thread that has just hit a breakpoint may be suspended after the debugger has left, and then stays so.
            Thread.sleep(LAST_EVENT_MILLIS);
            target.dispose();
        } catch (VMDisconnectedException ended) {
            // Whoever started the process learns of its end.
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        }
    }

    private void hold(List<String> methods, Consumer<EventSet> release) {
        ReferenceType dispatcher = target.classesByName(DISPATCHER).get(0);
        for (String name : methods) {
            Method method = dispatcher.methodsByName(name).get(0);
            BreakpointRequest breakpoint = target.eventRequestManager().createBreakpointRequest(method.location());
            breakpoint.setSuspendPolicy(EventRequest.SUSPEND_EVENT_THREAD);
            breakpoint.enable();
        }
        new Thread(() -> takeEvents(release), "disk-fault").start();
    }

    private void takeEvents(Consumer<EventSet> release) {
        try {
            while (true) {
                EventSet events = target.eventQueue().remove();
                if (events.stream().anyMatch(BreakpointEvent.class::isInstance)) {
                    hasHeldACall = true;
                    release.accept(events);
                }
            }
        } catch (VMDisconnectedException | InterruptedException closed) {
            // The fault is over.
        }
    }

    private static void resume(EventSet held) {
        try {
            held.resume();
        } catch (VMDisconnectedException closed) {
            // Closing has resumed it.
        }
    }
}
