package dev.waypost.cluster.wire;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.function.Function;

/** A call from an authenticated peer. It must be answered or refused, once. */
public final class Call {
    private final Hello hello;
    private final Decoder request;
    private final Link link;
    private final Function<Encoder, byte[]> seal;

    Call(Hello hello, Decoder request, Link link, Function<Encoder, byte[]> seal) {
        this.hello = hello;
        this.request = request;
        this.link = link;
        this.seal = seal;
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

    public Link link() {
        return link;
    }

    public void answer(Encoder answer) {
        link.send(seal.apply(new Encoder().flag(true).nested(answer)));
    }

    public void refuse(String reason) {
        link.send(seal.apply(new Encoder().flag(false).text(reason)));
        link.close();
    }
}
