/** Carries out operators' requests, as declared in {@code engine.api.admin}. */
@NullMarked
package dev.waypost.engine.admin;

import org.jspecify.annotations.NullMarked;
