package dev.waypost.engine.bulk;

import dev.waypost.engine.chronicle.Party;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.segment.Extent;

/**
 * What an operator asked a bulk job to do.
 *
 * @param request the blob that holds the action's parameters, which the engine does not read
 * @param rights a hash of the user's permission and tags at the time of the request
 */
public record JobOrder(String id, String host, Party by, String action, Extent request, long rights) {
    static JobOrder read(Decoder in) {
        return new JobOrder(
                in.text(), in.text(), new Party(in.text(), in.text(), ""), in.text(), Extent.read(in), in.hash());
    }

    void writeTo(Encoder out) {
        request.writeTo(
                out.text(id).text(host).text(by.user()).text(by.connection()).text(action));
        out.hash(rights);
    }
}
