package dev.waypost;

/** What in a client's certificate names its user, for the login mechanism EXTERNAL. */
public enum CertificateName {
    /** The whole subject as in RFC 4514, such as {@code CN=billing,O=Example}. */
    DISTINGUISHED_NAME,
    COMMON_NAME
}
