package dev.waypost.engine.lease;

import dev.waypost.engine.api.client.Output;
import dev.waypost.engine.api.link.OutputCodec;
import dev.waypost.engine.api.link.ToNode;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.runtime.StateChange;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;

/** The facts about a node's lease, and about the outputs that the node may not have received. */
public final class LeaseFacts {
    private LeaseFacts() {}

    /**
     * Begins a lease, or moves it on.
     *
     * @param lastConnection the highest number that the node has opened a connection with
     * @param receivedCount how many {@link OutputsQueued} the node is known to have received
     */
    public record LeaseSaved(long id, String node, long lastConnection, long receivedCount)
            implements StateChange<LeaseRegistry> {
        public static LeaseSaved read(Decoder in) {
            return new LeaseSaved(in.number(), in.text(), in.number(), in.number());
        }

        @Override
        public void writeTo(Encoder out) {
            out.number(id).text(node).number(lastConnection).number(receivedCount);
        }

        @Override
        public void applyTo(LeaseRegistry leases) {
            leases.byId.computeIfAbsent(id, unused -> new Lease(this)).update(this);
        }
    }

    public record LeaseEnded(long id) implements StateChange<LeaseRegistry> {
        public static LeaseEnded read(Decoder in) {
            return new LeaseEnded(in.number());
        }

        @Override
        public void writeTo(Encoder out) {
            out.number(id);
        }

        @Override
        public void applyTo(LeaseRegistry leases) {
            leases.byId.remove(id);
        }
    }

    /**
     * One {@link ToNode.Outputs}, from which any leader can send it again. It is seldom read, so it stays encoded.
     *
     * @param sizeBytes the memory that the outputs take together with their messages
     * @param events the outputs without their messages
     * @param messages a {@link MessageReference} for each output that carries a message
     */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    public record OutputsQueued(
            long leaseId, long connection, long appliedCount, int sizeBytes, byte[] events, byte[] messages)
            implements StateChange<LeaseRegistry> {
        static OutputsQueued of(long leaseId, ToNode.Outputs sent, List<MessageReference> messages, Encoder scratch) {
            int sizeBytes = 0;
            for (Output output : sent.outputs()) {
                sizeBytes += ToNode.Outputs.bytesOf(output);
            }
            return new OutputsQueued(
                    leaseId,
                    sent.connection(),
                    sent.appliedCount(),
                    sizeBytes,
                    scratch.clear().list(sent.outputs(), OutputCodec::write).toByteArray(),
                    scratch.clear().list(messages, MessageReference::writeTo).toByteArray());
        }

        public static OutputsQueued read(Decoder in) {
            return new OutputsQueued(in.number(), in.number(), in.number(), in.smallNumber(), in.bytes(), in.bytes());
        }

        @Override
        public void writeTo(Encoder out) {
            out.number(leaseId)
                    .number(connection)
                    .number(appliedCount)
                    .number(sizeBytes)
                    .bytes(events)
                    .bytes(messages);
        }

        @Override
        public void applyTo(LeaseRegistry leases) {
            Objects.requireNonNull(leases.byId.get(leaseId)).append(this);
        }

        List<MessageReference> messageReferences() {
            return new Decoder(messages).list(MessageReference::read);
        }

        ToNode.Outputs withMessages(Supplier<Message> next) {
            return new ToNode.Outputs(
                    connection, appliedCount, new Decoder(events).list(in -> OutputCodec.read(in, next)));
        }
    }
}
