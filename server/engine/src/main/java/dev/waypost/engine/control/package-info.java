/**
 * The control exchange: what AMQP's methods have no room for, asked by publishing an empty message.
 * Deliveries are named by receipt, since clients that recover a connection renumber its delivery tags.
 */
@NullMarked
package dev.waypost.engine.control;

import org.jspecify.annotations.NullMarked;
