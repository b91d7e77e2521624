package dev.waypost.broker;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.waypost.engine.api.budget.ClientBudgets;
import dev.waypost.engine.api.budget.FileDescriptorBudget;
import dev.waypost.engine.api.budget.WorkMemory;
import java.lang.management.ManagementFactory;

/** Divides the process's memory and file descriptors between the clients and the broker itself. */
public final class ProcessLimits {
    /**
     * The store's index files (24) and a file for each of its threads and of 32 downloads; the event loops; the links
     * and the log of a cluster; and the jars that are opened late.
     */
    private static final int RESERVED_DESCRIPTORS = 128;

    private static final int MIN_CLIENT_DESCRIPTORS = 16;

    private ProcessLimits() {}

    /** Files that are open now, including those of an embedding application, are assumed to stay open. */
    public static ClientBudgets clientBudgets(BrokerSettings settings) {
        long descriptors = ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
                ? unix.getMaxFileDescriptorCount() - unix.getOpenFileDescriptorCount()
                : Integer.MAX_VALUE;
        long forClients = Math.min(descriptors, 1 << 30) - RESERVED_DESCRIPTORS - FileDescriptorBudget.MAX_EVICTING;
        return new ClientBudgets(new WorkMemory(settings.maxWorkBytes()), new FileDescriptorBudget((int)
                Math.max(MIN_CLIENT_DESCRIPTORS, forClients)));
    }
}
