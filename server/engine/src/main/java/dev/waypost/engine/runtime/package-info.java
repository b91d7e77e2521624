@NullMarked
package dev.waypost.engine.runtime;

import org.jspecify.annotations.NullMarked;
