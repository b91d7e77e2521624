package dev.waypost.bench.bus;

import dev.waypost.bus.Message;

/**
 * The event of {@code bench bus-kill}.
 *
 * @param token unique to the transaction that published it, even if that is run again after a kill
 */
record TransferEvent(String token, int account) {
    static final String TOPIC = "bench.transfers";

    /**
     * The token of each account's last message. Once that is handled, no duplicate of an earlier message is in flight.
     */
    static final String END = "end";

    Message message() {
        return Message.of(TOPIC, this).key("account-" + account);
    }
}
