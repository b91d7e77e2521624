package dev.waypost.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.access.PasswordHash;
import dev.waypost.engine.access.Permission;
import dev.waypost.engine.access.User;
import dev.waypost.engine.admin.Office;
import dev.waypost.engine.budget.WorkMemory;
import dev.waypost.engine.bulk.BulkJob;
import dev.waypost.engine.bulk.JobCounts;
import dev.waypost.engine.chronicle.Party;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.harness.TestBroker;
import dev.waypost.engine.message.Property;
import dev.waypost.engine.refusal.ReplyCode;
import dev.waypost.history.job.Action;
import dev.waypost.history.job.Jobs;
import dev.waypost.history.search.Cursor;
import dev.waypost.history.search.Filter;
import dev.waypost.history.search.Search;
import dev.waypost.history.story.Desk;
import dev.waypost.history.story.Reading;
import dev.waypost.history.story.State;
import dev.waypost.history.story.Story;
import dev.waypost.store.StoreSettings;
import dev.waypost.store.checkpoint.Retention;
import dev.waypost.store.simulated.SimulatedDisk;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** History over an engine with tiny segments, so that a few messages seal, index and compact them. */
public final class Archive implements Desk {
    static final FieldTable NO_HEADERS = FieldTable.EMPTY;

    final TestBroker broker;
    private final WorkMemory memory = new WorkMemory(1 << 20);
    private History history;
    private long questionsLeft = Long.MAX_VALUE;

    Archive(long historyBytes) {
        StoreSettings settings =
                new StoreSettings(new Retention(historyBytes, Long.MAX_VALUE), 4096, 16_384, 1024, 2048, 16, 1, 0);
        broker = new TestBroker(new SimulatedDisk(0), settings, 0, TestBroker.START_MILLIS);
        broker.start();
        broker.ask(office -> {
            office.accounts().save(new User("ann", PasswordHash.NONE, List.of()));
            return office.accounts().grant(Permission.full("ann", TestBroker.HOST));
        });
        open();
    }

    public Archive(TestBroker running) {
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

    <T> T read(Function<Reading, T> look) {
        broker.settle();
        return history.read("ann", TestBroker.HOST, look).join();
    }

    /** Reads two at a time, to use the cursor. */
    List<Story> search(Filter filter) {
        List<Story> found = new ArrayList<>();
        for (Cursor next = Cursor.START; next != null; ) {
            Cursor from = next;
            next = read(reading ->
                    Search.run(reading, filter, from, story -> found.add(story) && found.size() % 2 > 0, () -> true));
        }
        return found;
    }

    Story story(String id) {
        List<Story> found =
                search(new Filter(null, id, null, null, null, null, null, Long.MIN_VALUE, Long.MAX_VALUE, null, null));
        assertThat(found).as("the stories of %s", id).hasSize(1);
        return found.get(0);
    }

    List<String> ids(String queue, State state) {
        return search(new Filter(
                        null, null, null, null, null, queue, state, Long.MIN_VALUE, Long.MAX_VALUE, null, null))
                .stream()
                .map(story -> story.message().properties().text(Property.MESSAGE_ID))
                .toList();
    }

    JobCounts run(Action<?> action) {
        BulkJob job = run(create(action, false));
        assertThat(job.phase()).as(job.error()).isEqualTo(BulkJob.Phase.DONE);
        return job.counts();
    }

    String create(Action<?> action, boolean dryRun) {
        return ask(office -> Jobs.create(office, new Party("ann", "a test", ""), TestBroker.HOST, action, dryRun))
                .id();
    }

    BulkJob run(String id) {
        history.jobs().run(id).join();
        return job(id);
    }

    BulkJob job(String id) {
        return broker.ask(office -> Optional.ofNullable(office.jobs().find(id))).orElse(null);
    }

    /** After this many more calls to the engine, the broker counts as stopped until it is started again. */
    void stopAfter(int questions) {
        questionsLeft = questions;
    }

    public List<String> files(String suffix) {
        return broker.disk().list().stream()
                .filter(name -> name.endsWith(suffix))
                .toList();
    }

    @Override
    public <T> T ask(Function<Office, T> work) {
        if (questionsLeft-- <= 0) {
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
    public boolean hasDiskAlarm() {
        return false;
    }

    @Override
    public boolean isRunning() {
        return questionsLeft > 0;
    }

    /** Queries run on the test's thread here, so the engine must not run during their disk accesses. */
    private void open() {
        questionsLeft = Long.MAX_VALUE;
        broker.disk().whileBusy(() -> {});
        history = new History(broker.store(), this, Runnable::run, Runnable::run, Runnable::run);
    }
}
