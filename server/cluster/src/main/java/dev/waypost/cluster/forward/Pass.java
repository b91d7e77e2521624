package dev.waypost.cluster.forward;

import dev.waypost.amqp.connection.Visitor;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import javax.security.auth.x500.X500Principal;

/** What a follower tells the leader of a client that it forwards. */
record Pass(Port port, Visitor visitor) {
    static Pass read(Decoder in) {
        Port port = Port.valueOf(in.text());
        InetSocketAddress client = readAddress(in);
        InetSocketAddress server = readAddress(in);
        boolean encrypted = in.flag();
        return new Pass(port, new Visitor(client, server, encrypted, in.flag() ? new X500Principal(in.bytes()) : null));
    }

    Encoder write() {
        Encoder out = new Encoder().text(port.name());
        for (InetSocketAddress address : List.of(visitor.client(), visitor.server())) {
            out.bytes(address.getAddress().getAddress()).number(address.getPort());
        }
        X500Principal subject = visitor.subject();
        out.flag(visitor.encrypted()).flag(subject != null);
        return subject == null ? out : out.bytes(subject.getEncoded());
    }

    private static InetSocketAddress readAddress(Decoder in) {
        try {
            return new InetSocketAddress(InetAddress.getByAddress(in.bytes()), in.smallNumber());
        } catch (UnknownHostException wrongLength) {
            throw new IllegalArgumentException(wrongLength);
        }
    }
}
