package dev.waypost.engine.twophase;

/**
 * An immutable snapshot of an open two-phase transaction.
 *
 * @param first the message that opened it
 * @param setAside its last check went unanswered
 */
public record PreparationView(
        String host, String id, Preparation.Asking asking, int messages, PreparedMessage first, boolean setAside) {
    static PreparationView of(String host, Preparation open) {
        return new PreparationView(
                host,
                open.id().text(),
                open.asking(),
                open.messages().size(),
                open.messages().get(0),
                open.isSetAside());
    }
}
