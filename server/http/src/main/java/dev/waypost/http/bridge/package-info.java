@NullMarked
package dev.waypost.http.bridge;

import org.jspecify.annotations.NullMarked;
