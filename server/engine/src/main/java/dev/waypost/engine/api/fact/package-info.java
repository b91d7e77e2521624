@NullMarked
package dev.waypost.engine.api.fact;

import org.jspecify.annotations.NullMarked;
