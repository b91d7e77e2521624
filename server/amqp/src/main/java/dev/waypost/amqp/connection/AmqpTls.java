package dev.waypost.amqp.connection;

import java.util.function.Supplier;
import javax.net.ssl.SSLEngine;

/**
 * The TLS settings of the AMQP port.
 *
 * @param namesUsersByCommonName if false, the user's name is the whole subject of the client's certificate
 */
public record AmqpTls(Supplier<SSLEngine> engines, boolean asksForCertificates, boolean namesUsersByCommonName) {}
