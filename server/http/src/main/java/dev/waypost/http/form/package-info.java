/**
 * Users, permissions, policies, queues, exchanges and bindings in RabbitMQ's JSON, in both directions.
 * The management routes and definitions files share these forms, so they cannot disagree.
 */
@NullMarked
package dev.waypost.http.form;

import org.jspecify.annotations.NullMarked;
