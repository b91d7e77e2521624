@NullMarked
package dev.waypost.engine.api.view;

import org.jspecify.annotations.NullMarked;
