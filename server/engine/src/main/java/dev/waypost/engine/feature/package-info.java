/**
 * The delivery features, a package each with its state, facts and rules. A feature has one main class, which takes the
 * {@link dev.waypost.engine.feature.EngineContext} and its own durable state, builds its helpers, and registers its
 * deadlines and listeners. This package has what all features share.
 */
@NullMarked
package dev.waypost.engine.feature;

import org.jspecify.annotations.NullMarked;
