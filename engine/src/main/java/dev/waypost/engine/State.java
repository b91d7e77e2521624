package dev.waypost.engine;

import dev.waypost.engine.access.Users;
import dev.waypost.engine.fact.FactKind;
import dev.waypost.engine.fact.Recorder;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.queue.Agenda;
import dev.waypost.engine.queue.MessageFacts;
import dev.waypost.engine.queue.QueueFacts;
import dev.waypost.engine.queue.Queues;
import dev.waypost.engine.staging.Staging;
import dev.waypost.engine.topology.Topology;
import dev.waypost.engine.topology.TopologyFacts;
import dev.waypost.store.Store;
import dev.waypost.store.checkpoint.Snapshot;
import dev.waypost.store.codec.Decoder;

/** Everything durable, and the one way in which it is rebuilt from facts. */
record State(Users users, Topology topology, Queues queues, Staging staging) {
    static State empty(Store store, Agenda agenda) {
        Recorder recorder = new Recorder(store.journal());
        return new State(
                new Users(recorder),
                new Topology(recorder),
                new Queues(recorder, store.pages(), agenda),
                new Staging(recorder));
    }

    void replay(int kind, Decoder in) {
        switch (FactKind.of(kind)) {
            case USER_SAVED -> Users.Saved.read(in).applyTo(users);
            case VIRTUAL_HOST_CREATED -> TopologyFacts.HostCreated.read(in).applyTo(topology);
            case EXCHANGE_DECLARED -> TopologyFacts.ExchangeDeclared.read(in).applyTo(topology);
            case EXCHANGE_DELETED -> TopologyFacts.ExchangeDeleted.read(in).applyTo(topology);
            case BOUND -> TopologyFacts.Bound.read(in).applyTo(topology);
            case UNBOUND -> TopologyFacts.Unbound.read(in).applyTo(topology);
            case QUEUE_DECLARED -> QueueFacts.Declared.read(in).applyTo(queues);
            case QUEUE_DELETED -> QueueFacts.Deleted.read(in).applyTo(queues);
            case QUEUE_PURGED -> QueueFacts.Purged.read(in).applyTo(queues);
            case QUEUE_IDS_USED -> QueueFacts.IdsUsed.read(in).applyTo(queues);
            case ENQUEUED -> MessageFacts.Enqueued.read(in).applyTo(queues);
            case MOVED -> MessageFacts.Moved.read(in).applyTo(queues);
            case LANE_RESTORED -> MessageFacts.LaneRestored.read(in).applyTo(queues);
            case PLACE_RESTORED -> MessageFacts.PlaceRestored.read(in).applyTo(queues);
            case STAGED -> Staging.Staged.read(in).applyTo(staging);
            case UNSTAGED -> Staging.Released.read(in).applyTo(staging);
        }
    }

    Snapshot snapshot() {
        Snapshot snapshot =
                new Snapshot(stored -> Message.ofStored(stored).notes().parts());
        users.describe(snapshot);
        topology.describe(snapshot);
        queues.describe(snapshot);
        staging.describe(snapshot);
        return snapshot;
    }
}
