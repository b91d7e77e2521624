package dev.waypost.spring.autoconfigure;

import java.net.URI;

/** Where the embedded broker listens, in a type that loads without the broker's classes. */
record EmbeddedAddress(URI uri) {}
