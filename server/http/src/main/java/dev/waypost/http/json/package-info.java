/**
 * JSON in and out: typed, bounded fields, and AMQP's tables and properties as JSON.
 * Whatever is wrong with input is a {@code BadInput} that names the field.
 */
@NullMarked
package dev.waypost.http.json;

import org.jspecify.annotations.NullMarked;
