/**
 * The commands for administrators: users with their permissions, and definitions.
 * They use the routes that RabbitMQ's management API has for these.
 */
@NullMarked
package dev.waypost.cli.admin;

import org.jspecify.annotations.NullMarked;
