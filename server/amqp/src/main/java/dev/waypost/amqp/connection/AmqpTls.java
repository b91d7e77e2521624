package dev.waypost.amqp.connection;

import java.util.function.Supplier;
import javax.net.ssl.SSLEngine;

/** The AMQP port's TLS settings. A client's certificate names its user by its common name or its whole subject. */
public record AmqpTls(Supplier<SSLEngine> engines, boolean asksForCertificates, boolean namesUsersByCommonName) {}
