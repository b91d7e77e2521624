package dev.waypost.store.checkpoint;

import dev.waypost.store.disk.DamageLog;
import dev.waypost.store.disk.Disk;
import dev.waypost.store.index.PageFiles;
import dev.waypost.store.segment.BlobReader;
import dev.waypost.store.segment.JournalSegments;
import dev.waypost.store.segment.Replicas;

/** What the housekeeping thread works on: a store's files, their readers, and what to do about damage. */
public record StoreFiles(
        Disk disk, JournalSegments segments, PageFiles pages, BlobReader blobs, DamageLog damage, Replicas replicas) {}
