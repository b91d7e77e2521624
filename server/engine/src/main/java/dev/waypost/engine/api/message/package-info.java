@NullMarked
package dev.waypost.engine.api.message;

import org.jspecify.annotations.NullMarked;
