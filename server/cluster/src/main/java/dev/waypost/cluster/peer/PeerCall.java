package dev.waypost.cluster.peer;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.function.Function;

/** A call from an authenticated peer. It must be answered or refused, once. */
public final class PeerCall {
    private final PeerHello hello;
    private final Decoder request;
    private final PeerLink link;
    private final Function<Encoder, byte[]> sign;

    PeerCall(PeerHello hello, Decoder request, PeerLink link, Function<Encoder, byte[]> sign) {
        this.hello = hello;
        this.request = request;
        this.link = link;
        this.sign = sign;
    }

    public String from() {
        return hello.from();
    }

    /** False if the caller has an empty data folder, and is in no cluster yet. */
    public boolean isFromMember() {
        return !hello.cluster().isEmpty();
    }

    public Decoder request() {
        return request;
    }

    public PeerLink link() {
        return link;
    }

    public void answer(Encoder answer) {
        link.send(sign.apply(new Encoder().flag(true).nested(answer)));
    }

    public void refuse(String reason) {
        link.send(sign.apply(new Encoder().flag(false).text(reason)));
        link.close();
    }
}
