package dev.waypost.engine.lease;

import dev.waypost.engine.api.budget.WorkMemory;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.session.PendingOutputs;

/** What the leased connections of one engine share. */
record LeaseContext(
        EngineContext engine,
        PendingOutputs pendingOutputs,
        WorkMemory memory,
        LeaseRegistry leases,
        ClientStateWriter writer,
        OpenTransactions transactions) {}
