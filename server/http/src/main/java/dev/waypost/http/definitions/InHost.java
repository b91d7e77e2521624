package dev.waypost.http.definitions;

/** A value, such as a queue's name, together with its virtual host. */
record InHost<T>(String host, T thing) {}
