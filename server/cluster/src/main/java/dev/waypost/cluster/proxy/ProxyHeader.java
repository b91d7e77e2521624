package dev.waypost.cluster.proxy;

import dev.waypost.amqp.connection.ProxiedClient;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import javax.security.auth.x500.X500Principal;

/** What a follower tells the leader of a client that it forwards. */
record ProxyHeader(ProxiedClient proxied) {
    static ProxyHeader read(Decoder in) {
        InetSocketAddress client = readAddress(in);
        InetSocketAddress server = readAddress(in);
        boolean encrypted = in.flag();
        return new ProxyHeader(
                new ProxiedClient(client, server, encrypted, in.flag() ? new X500Principal(in.bytes()) : null));
    }

    Encoder write() {
        Encoder out = new Encoder();
        for (InetSocketAddress address : List.of(proxied.client(), proxied.server())) {
            out.bytes(address.getAddress().getAddress()).number(address.getPort());
        }
        X500Principal subject = proxied.subject();
        out.flag(proxied.encrypted()).flag(subject != null);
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
