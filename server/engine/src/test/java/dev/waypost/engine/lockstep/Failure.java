package dev.waypost.engine.lockstep;

/** The ways in which a delivery fails. */
enum Failure {
    NACK,
    REJECT,
    LOST,
    TIMEOUT
}
