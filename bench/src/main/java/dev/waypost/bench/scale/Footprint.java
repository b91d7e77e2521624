package dev.waypost.bench.scale;

import dev.waypost.bench.BrokerProcess;
import dev.waypost.bench.ProcessGauges;
import java.io.IOException;

/** A broker's memory, threads, files and disk at one moment. Memory and disk are in MiB. */
record Footprint(double heap, double direct, double resident, int threads, int files, long disk) {
    /** Pauses the broker for a full collection. */
    static Footprint of(BrokerProcess broker) throws IOException, InterruptedException {
        ProcessGauges gauges = broker.gauges();
        return new Footprint(
                gauges.liveHeapMebibytes(),
                gauges.directMebibytes(),
                gauges.residentMebibytes(),
                gauges.threads(),
                gauges.openFiles(),
                broker.dataMebibytes());
    }

    Footprint orGreater(Footprint other) {
        return new Footprint(
                Math.max(heap, other.heap),
                Math.max(direct, other.direct),
                Math.max(resident, other.resident),
                Math.max(threads, other.threads),
                Math.max(files, other.files),
                Math.max(disk, other.disk));
    }

    void print(String title) {
        System.out.printf(
                "%s: live heap %.1f MiB, direct %.1f MiB, resident %.0f MiB, %d threads, %,d open files, disk %,d MiB%n",
                title, heap, direct, resident, threads, files, disk);
    }
}
