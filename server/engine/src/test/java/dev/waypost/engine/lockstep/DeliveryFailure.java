package dev.waypost.engine.lockstep;

/** The ways in which a delivery fails. */
enum DeliveryFailure {
    NACK,
    REJECT,
    LOST,
    TIMEOUT
}
