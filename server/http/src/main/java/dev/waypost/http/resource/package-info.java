/**
 * Reads and renders users, permissions, policies, queues, exchanges and bindings in RabbitMQ's JSON. The management
 * routes and definitions files share this code, so they cannot disagree.
 */
@NullMarked
package dev.waypost.http.resource;

import org.jspecify.annotations.NullMarked;
