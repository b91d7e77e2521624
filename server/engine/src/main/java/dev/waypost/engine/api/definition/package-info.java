@NullMarked
package dev.waypost.engine.api.definition;

import org.jspecify.annotations.NullMarked;
