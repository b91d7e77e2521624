package dev.waypost.amqp.connection;

import java.util.function.Supplier;
import javax.net.ssl.SSLEngine;

/**
 * How a port speaks TLS.
 *
 * @param namesUsersByCommonName otherwise a client certificate's user is named by its whole subject
 */
public record Encryption(Supplier<SSLEngine> engines, boolean asksForCertificates, boolean namesUsersByCommonName) {}
