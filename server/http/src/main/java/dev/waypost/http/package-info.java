/**
 * The broker's HTTP side: its life cycle and its route table. Each feature is a package below.
 * Nothing in this artifact is public API; the routes are.
 */
@NullMarked
package dev.waypost.http;

import org.jspecify.annotations.NullMarked;
