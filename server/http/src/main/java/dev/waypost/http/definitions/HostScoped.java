package dev.waypost.http.definitions;

/** A value, such as a queue's name, together with its virtual host. */
record HostScoped<T>(String host, T value) {}
