/**
 * The control exchange: commands that AMQP has no method for, sent by publishing an empty message. They name a
 * delivery by its receipt, since clients that recover a connection renumber its delivery tags.
 */
@NullMarked
package dev.waypost.engine.control;

import org.jspecify.annotations.NullMarked;
