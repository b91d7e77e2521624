/**
 * Keys and certificates, from PEM files to what a TLS socket needs.
 * A file that cannot be used is an IllegalArgumentException whose message is one line for the operator.
 */
@NullMarked
package dev.waypost.broker.tls;

import org.jspecify.annotations.NullMarked;
