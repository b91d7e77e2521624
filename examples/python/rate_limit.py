"""A burst of payouts reaches the bank at two a second; the rest wait in the queue."""

import sys
import time

import pika


def main(uri: str) -> None:
    with pika.BlockingConnection(pika.URLParameters(uri)) as connection:
        channel = connection.channel()
        arguments = {"x-rate-limit": 2, "x-rate-period": 1000}
        # Exclusive, so that nothing is left for the next run.
        channel.queue_declare("example.payouts", exclusive=True, arguments=arguments)

        for number in range(1, 6):
            channel.basic_publish("", "example.payouts", f"payout {number}".encode())
        print("Queued 5 payouts at once")

        start = time.monotonic()
        inbox = channel.consume("example.payouts", auto_ack=True)
        for _ in range(5):
            _, _, body = next(inbox)
            print(f"Sent {body.decode()}")
        seconds = time.monotonic() - start
        print(f"That took {'more' if seconds > 1 else 'less'} than a second")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "amqp://127.0.0.1:5672")
