package dev.waypost.engine.api.admin;

import dev.waypost.engine.api.fact.Actor;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.segment.Extent;

/**
 * What an operator asked a bulk job to do.
 *
 * @param request the blob that holds the action's parameters, which the engine does not read
 * @param permissionHash a hash of the user's permission and tags at the time of the request
 */
public record BulkJobSpec(String id, String host, Actor by, String action, Extent request, long permissionHash) {
    static BulkJobSpec read(Decoder in) {
        return new BulkJobSpec(
                in.text(), in.text(), new Actor(in.text(), in.text(), ""), in.text(), Extent.read(in), in.hash());
    }

    void writeTo(Encoder out) {
        request.writeTo(
                out.text(id).text(host).text(by.user()).text(by.connection()).text(action));
        out.hash(permissionHash);
    }
}
