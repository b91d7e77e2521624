"""Each order's events come one at a time and in sequence, and a slow order holds up no other."""

import sys

import pika
from pika.adapters.blocking_connection import BlockingChannel
from pika.spec import Basic


def finish(channel: BlockingChannel, delivery: Basic.Deliver, body: bytes) -> None:
    print(f"Done: {body.decode()}")
    channel.basic_ack(delivery.delivery_tag)


def main(uri: str) -> None:
    with pika.BlockingConnection(pika.URLParameters(uri)) as connection:
        channel = connection.channel()
        # Exclusive, so that nothing is left for the next run.
        channel.queue_declare("example.orders", exclusive=True)
        for order in ("order 1", "order 2"):
            keyed = pika.BasicProperties(headers={"x-order-key": order})
            for event in ("placed", "paid"):
                channel.basic_publish("", "example.orders", f"{order} {event}".encode(), keyed)

        inbox = ((delivery, body) for delivery, _, body in channel.consume("example.orders"))

        # Until this is acknowledged, the broker keeps back the rest of order 1, and only that.
        slow, slow_body = next(inbox)
        print(f"Still working on: {slow_body.decode()}")
        finish(channel, *next(inbox))
        finish(channel, *next(inbox))
        finish(channel, slow, slow_body)
        finish(channel, *next(inbox))


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "amqp://127.0.0.1:5672")
