/**
 * {@code waypost cluster}: shows and changes a running cluster over HTTP, or starts one to try.
 * A change of leader closes the connection that asked for it, so outcomes are looked up rather than awaited.
 */
@NullMarked
package dev.waypost.cli.cluster;

import org.jspecify.annotations.NullMarked;
