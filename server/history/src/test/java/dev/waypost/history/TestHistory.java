package dev.waypost.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.access.PasswordHash;
import dev.waypost.engine.api.access.Permission;
import dev.waypost.engine.api.access.User;
import dev.waypost.engine.api.admin.AdminApi;
import dev.waypost.engine.api.admin.BulkJob;
import dev.waypost.engine.api.admin.BulkJobProgress;
import dev.waypost.engine.api.budget.WorkMemory;
import dev.waypost.engine.api.fact.Actor;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.MessageProperty;
import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.history.job.BulkAction;
import dev.waypost.history.search.MessageSearch;
import dev.waypost.history.search.SearchCursor;
import dev.waypost.history.search.SearchFilter;
import dev.waypost.history.trace.BrokerAccess;
import dev.waypost.history.trace.HistoryReader;
import dev.waypost.history.trace.MessageState;
import dev.waypost.history.trace.MessageTrace;
import dev.waypost.store.Store;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.checkpoint.Retention;
import dev.waypost.store.simulated.SimulatedDisk;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;

/** History over an engine with tiny segments, so that a few messages seal, index and compact them. */
public final class TestHistory implements BrokerAccess {
    static final FieldTable NO_HEADERS = FieldTable.EMPTY;

    final SimulatedEngine broker;
    private final WorkMemory memory = new WorkMemory(1 << 20);
    private History history;
    private long callsLeft = Long.MAX_VALUE;

    TestHistory(long historyBytes) {
        StoreSettings settings =
                new StoreSettings(new Retention(historyBytes, Long.MAX_VALUE), 4096, 16_384, 1024, 2048, 16, 1, 0);
        broker = new SimulatedEngine(new SimulatedDisk(0), settings, 0, SimulatedEngine.START_MILLIS);
        broker.start();
        broker.ask(admin -> {
            admin.accounts().save(new User("ann", PasswordHash.NONE, List.of()));
            return admin.accounts().grant(Permission.full("ann", SimulatedEngine.HOST));
        });
        open();
    }

    public TestHistory(SimulatedEngine running) {
        broker = running;
        open();
    }

    void crash() {
        broker.crash();
        open();
    }

    public History history() {
        return history;
    }

    <T> T read(Function<HistoryReader, T> query) {
        broker.runUntilIdle();
        return history.read("ann", SimulatedEngine.HOST, query).join();
    }

    /** Reads two at a time, to use the cursor. */
    List<MessageTrace> search(SearchFilter filter) {
        List<MessageTrace> found = new ArrayList<>();
        for (SearchCursor next = SearchCursor.START; next != null; ) {
            SearchCursor from = next;
            next = read(reader -> MessageSearch.run(
                    reader, 0, filter, from, (trace, after) -> found.add(trace) && found.size() % 2 > 0, () -> true));
        }
        return found;
    }

    MessageTrace traceOf(String id) {
        List<MessageTrace> found = search(
                new SearchFilter(null, id, null, null, null, null, null, Long.MIN_VALUE, Long.MAX_VALUE, null, null));
        assertThat(found).as("the stories of %s", id).hasSize(1);
        return found.get(0);
    }

    List<String> ids(String queue, MessageState state) {
        return search(new SearchFilter(
                        null, null, null, null, null, queue, state, Long.MIN_VALUE, Long.MAX_VALUE, null, null))
                .stream()
                .map(trace -> trace.message().properties().text(MessageProperty.MESSAGE_ID))
                .toList();
    }

    BulkJobProgress run(BulkAction<?> action) {
        BulkJob job = run(create(action, false));
        assertThat(job.phase()).as(job.error()).isEqualTo(BulkJob.Phase.DONE);
        return job.counts();
    }

    String create(BulkAction<?> action, boolean dryRun) {
        return callMetadata(admin -> history.jobs()
                        .create(
                                admin,
                                UUID.randomUUID().toString(),
                                new Actor("ann", "a test", ""),
                                SimulatedEngine.HOST,
                                action,
                                dryRun))
                .id();
    }

    BulkJob run(String id) {
        history.jobs().run(0, id).join();
        return job(id);
    }

    BulkJob job(String id) {
        return broker.ask(admin -> Optional.ofNullable(admin.jobs().find(id))).orElse(null);
    }

    /** After this many more calls to the engine, the broker counts as stopped until it is started again. */
    void stopAfter(int calls) {
        callsLeft = calls;
    }

    public List<String> files(String suffix) {
        return broker.disk().list().stream()
                .filter(name -> name.endsWith(suffix))
                .toList();
    }

    @Override
    public List<Store> stores() {
        return List.of(broker.store());
    }

    @Override
    public <T> T callShard(int shard, Function<AdminApi, T> work) {
        if (callsLeft-- <= 0) {
            throw ReplyCode.INTERNAL_ERROR.because("the broker has stopped");
        }
        return broker.ask(work);
    }

    @Override
    public WorkMemory memory() {
        return memory;
    }

    @Override
    public long nowMillis() {
        return broker.nowMillis();
    }

    @Override
    public String blockedReason() {
        return null;
    }

    @Override
    public boolean isRunning() {
        return callsLeft > 0;
    }

    /** Queries run on the test's thread here, so the engine must not run during their disk accesses. */
    private void open() {
        callsLeft = Long.MAX_VALUE;
        broker.disk().whileBusy(() -> {});
        history = new History(this, Runnable::run, Runnable::run, Runnable::run);
    }
}
