package dev.waypost;

/** Whether clients of a TLS port show certificates. One that is shown must come from a trusted authority. */
public enum ClientCertificates {
    NONE,
    ACCEPTED,
    REQUIRED
}
