/**
 * Lists as RabbitMQ's API gives them: filtered by name, sorted by any field, in pages, with chosen columns.
 * Only what is asked for is turned into JSON, so one page of a long list is quick.
 */
@NullMarked
package dev.waypost.http.listing;

import org.jspecify.annotations.NullMarked;
