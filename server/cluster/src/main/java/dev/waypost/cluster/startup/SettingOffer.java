package dev.waypost.cluster.startup;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;

/**
 * How a node tells the leader of one of its {@link StartupSettings}. The value follows in pieces, for as long as the
 * leader answers {@link Answer#SEND_MORE}.
 *
 * @param source what logs and errors call the value
 */
record SettingOffer(String setting, String node, String source, String digest, int sizeBytes) {
    static final String SERVICE = "startup-settings";
    static final String VIRTUAL_HOSTS = "vhost";
    static final String DEFINITIONS = "definitions";

    static SettingOffer read(Decoder in) {
        return new SettingOffer(in.text(), in.text(), in.text(), in.text(), in.smallNumber());
    }

    Encoder write() {
        return new Encoder().text(setting).text(node).text(source).text(digest).number(sizeBytes);
    }

    /** Sent by name. A refusal is followed by its reason. */
    enum Answer {
        SEND_MORE,
        DONE,
        REFUSED;

        Encoder write() {
            return new Encoder().text(name());
        }
    }
}
