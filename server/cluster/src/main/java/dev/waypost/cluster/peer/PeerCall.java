package dev.waypost.cluster.peer;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;

/** A call from an authenticated peer. It must be answered or refused, once. */
public record PeerCall(PeerHello hello, Decoder request, PeerLink link) {
    public String from() {
        return hello.from();
    }

    /** False if the caller has an empty data folder, and is in no cluster yet. */
    public boolean isFromMember() {
        return !hello.cluster().isEmpty();
    }

    public void answer(Encoder answer) {
        link.send(new Encoder().flag(true).nested(answer).toByteArray());
    }

    public void refuse(String reason) {
        link.send(new Encoder().flag(false).text(reason).toByteArray());
        link.close();
    }
}
