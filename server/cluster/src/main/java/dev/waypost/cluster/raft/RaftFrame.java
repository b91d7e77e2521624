package dev.waypost.cluster.raft;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.UnsafeByteOperations;
import dev.waypost.broker.cluster.NodeAddress;
import dev.waypost.cluster.log.Members;
import dev.waypost.cluster.peer.PeerLink;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;

/**
 * A request or a reply on a Raft link.
 *
 * @param id the request's, in its reply too
 * @param data the bytes of the entries, which travel beside the message so that neither side copies them
 * @param addresses of the members that the entries name
 * @param allStoredIndex from a leader: the last entry that every member has
 * @param isReady from a follower: the sender's broker could be promoted at once
 */
record RaftFrame(
        RaftRpc rpc,
        long id,
        Message message,
        ByteString data,
        Map<String, NodeAddress> addresses,
        long allStoredIndex,
        boolean isReady) {
    private static final int MAX_PART_BYTES = PeerLink.MAX_FRAME_BYTES / 2;

    static RaftFrame request(RaftRpc rpc, long id, Message message, boolean isSenderReady) {
        return new RaftFrame(rpc, id, message, ByteString.EMPTY, Map.of(), 0, isSenderReady);
    }

    RaftFrame reply(Message answer, boolean isSenderReady) {
        return new RaftFrame(RaftRpc.of(answer), id, answer, ByteString.EMPTY, Map.of(), 0, isSenderReady);
    }

    void sendOver(PeerLink link) {
        ByteBuffer rest = data.asReadOnlyByteBuffer();
        for (; rest.remaining() > MAX_PART_BYTES; rest.position(rest.position() + MAX_PART_BYTES)) {
            ByteBuffer code = ByteBuffer.wrap(new byte[] {(byte) RaftRpc.PART.code});
            link.send(List.of(code, rest.slice(rest.position(), MAX_PART_BYTES)));
        }
        Encoder head =
                new Encoder().number(rpc.code).number(id).number(allStoredIndex).flag(isReady);
        Members.writeAddresses(addresses, head).bytes(message.toByteArray());
        link.send(List.of(ByteBuffer.wrap(head.toByteArray()), rest));
    }

    /** Decodes what arrives on one link. */
    abstract static class Reader implements PeerLink.Receiver {
        private ByteString parts = ByteString.EMPTY;

        abstract void onFrame(RaftFrame frame);

        @Override
        public void onFrame(byte[] bytes) {
            Decoder in = new Decoder(bytes);
            RaftRpc rpc = RaftRpc.of(in.smallNumber());
            if (rpc == RaftRpc.PART) {
                parts = parts.concat(restOf(bytes, in));
                return;
            }
            long id = in.number();
            long allStoredIndex = in.number();
            boolean isReady = in.flag();
            Map<String, NodeAddress> addresses = Members.readAddresses(in);
            Message message;
            try {
                message = rpc.parser.parseFrom(in.bytes());
            } catch (InvalidProtocolBufferException malformed) {
                throw new UncheckedIOException(malformed);
            }
            ByteString data = parts.concat(restOf(bytes, in));
            parts = ByteString.EMPTY;
            onFrame(new RaftFrame(rpc, id, message, data, addresses, allStoredIndex, isReady));
        }

        private static ByteString restOf(byte[] bytes, Decoder in) {
            return UnsafeByteOperations.unsafeWrap(bytes, in.position(), bytes.length - in.position());
        }
    }
}
