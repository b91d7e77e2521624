/**
 * Limits that all clients share, and that no one client or virtual host can use up: memory for work in progress, file
 * descriptors and slots. The network layers and the engine draw on the same budgets.
 */
@NullMarked
package dev.waypost.engine.api.budget;

import org.jspecify.annotations.NullMarked;
