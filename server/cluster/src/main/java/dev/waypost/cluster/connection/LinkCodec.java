package dev.waypost.cluster.connection;

import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Output;
import dev.waypost.engine.api.link.OutputCodec;
import dev.waypost.engine.api.link.ToLeader;
import dev.waypost.engine.api.link.ToNode;
import dev.waypost.engine.api.message.Message;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.segment.Extent;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Turns the messages between a connection layer and the leader into frames, and back. One thread writes at a time. */
public final class LinkCodec {
    /** A frame ends with the message, or the command, that takes it over this size. */
    private static final int FRAME_BYTES = 256 << 10;
    /** Roughly what a command takes on the heap beyond its encoding. */
    private static final int COMMAND_OVERHEAD_BYTES = 128;

    private final Encoder out = new Encoder();
    private final Consumer<byte[]> frames;

    public LinkCodec(Consumer<byte[]> frames) {
        this.frames = frames;
    }

    public void writeToLeader(List<ToLeader> messages) {
        for (ToLeader message : messages) {
            if (message instanceof ToLeader.Requests requests) {
                write(requests);
            } else if (message instanceof ToLeader.Credit credit) {
                out.number(2).number(credit.connection()).number(credit.bytes());
            } else if (message instanceof ToLeader.Received received) {
                out.number(3).number(received.count());
            } else if (message instanceof ToLeader.Renew renew) {
                out.number(4).number(renew.sentAtMillis());
            } else if (message instanceof ToLeader.ReadParts read) {
                out.number(5).number(read.id()).list(read.parts(), Extent::writeTo);
            } else if (message instanceof ToLeader.Attach attach) {
                out.number(6).number(attach.lease()).number(attach.receivedCount());
            } else {
                out.number(7);
            }
            endFrameAt(FRAME_BYTES);
        }
        endFrameAt(1);
    }

    public void writeToNode(List<ToNode> messages) {
        for (ToNode message : messages) {
            if (message instanceof ToNode.Outputs group) {
                out.number(1).number(group.connection()).number(group.appliedCount());
                out.list(group.outputs(), LinkCodec::write);
            } else if (message instanceof ToNode.Renewed renewed) {
                out.number(2).number(renewed.sentAtMillis());
            } else if (message instanceof ToNode.Parts parts) {
                out.number(3).number(parts.id()).list(parts.contents(), (content, list) -> list.bytes(content));
            } else if (message instanceof ToNode.Attached attached) {
                out.number(4).number(attached.lease());
            } else {
                out.number(5);
            }
            endFrameAt(FRAME_BYTES);
        }
        endFrameAt(1);
    }

    public static List<ToLeader> readToLeader(byte[] frame) {
        return readAll(frame, in -> switch (in.smallNumber()) {
            case 1 -> readRequests(in);
            case 2 -> new ToLeader.Credit(in.number(), in.number());
            case 3 -> new ToLeader.Received(in.number());
            case 4 -> new ToLeader.Renew(in.number());
            case 5 -> new ToLeader.ReadParts(in.number(), in.list(Extent::read));
            case 6 -> new ToLeader.Attach(in.number(), in.number());
            case 7 -> new ToLeader.Leave();
            default -> throw new IllegalArgumentException("a node has sent an unknown message");
        });
    }

    /** {@code adapt} may replace each output. */
    public static List<ToNode> readToNode(byte[] frame, UnaryOperator<Output> adapt) {
        return readAll(frame, in -> switch (in.smallNumber()) {
            case 1 -> new ToNode.Outputs(in.number(), in.number(), in.list(list -> adapt.apply(readOutput(list))));
            case 2 -> new ToNode.Renewed(in.number());
            case 3 -> new ToNode.Parts(in.number(), in.list(Decoder::bytes));
            case 4 -> new ToNode.Attached(in.number());
            case 5 -> new ToNode.Expired();
            default -> throw new IllegalArgumentException("the leader has sent an unknown message");
        });
    }

    /** Requests that outgrow a frame go on in the next, as a message of their own. */
    private void write(ToLeader.Requests requests) {
        List<Command> commands = requests.commands();
        for (int next = 0; next < commands.size(); endFrameAt(FRAME_BYTES)) {
            out.number(1).number(requests.connection()).number(requests.earlierCount() + next);
            boolean hasMore;
            do {
                RequestCodec.write(commands.get(next++), out);
                hasMore = next < commands.size() && out.size() < FRAME_BYTES;
                out.flag(hasMore);
            } while (hasMore);
        }
    }

    private static ToLeader.Requests readRequests(Decoder in) {
        int start = in.position();
        long connection = in.number();
        long earlierCount = in.number();
        List<Command> commands = new ArrayList<>();
        do {
            commands.add(RequestCodec.read(in));
        } while (in.flag());
        int sizeBytes = in.position() - start + commands.size() * COMMAND_OVERHEAD_BYTES;
        return new ToLeader.Requests(connection, earlierCount, commands, sizeBytes);
    }

    private static void write(Output output, Encoder out) {
        Message message = output.event() instanceof Event.WithMessage carrier ? carrier.message() : null;
        OutputCodec.write(output, out.optional(message, (carried, content) -> content.bytes(carried.stored())));
    }

    private static Output readOutput(Decoder in) {
        Message message = in.optional(content -> Message.ofStored(content.bytes()));
        return OutputCodec.read(in, () -> Objects.requireNonNull(message));
    }

    private static <M> List<M> readAll(byte[] frame, Function<Decoder, M> reader) {
        List<M> messages = new ArrayList<>();
        for (Decoder in = new Decoder(frame); in.hasMore(); ) {
            messages.add(reader.apply(in));
        }
        return messages;
    }

    private void endFrameAt(int bytes) {
        if (out.size() >= bytes) {
            frames.accept(out.toByteArray());
            out.clear();
        }
    }
}
