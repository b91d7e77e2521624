/**
 * {@code waypost migrate}, which moves queued messages from one broker to another. It is a plain AMQP client of both,
 * so either may be RabbitMQ.
 */
@NullMarked
package dev.waypost.cli.migrate;

import org.jspecify.annotations.NullMarked;
