"""The courier gets orders that are express or fragile; the insurer only those that are both."""

import sys

import pika
from pika.adapters.blocking_connection import BlockingChannel


def ship(channel: BlockingChannel, order: str, tags: list[str]) -> None:
    channel.basic_publish("example.shipping", "", order.encode(), pika.BasicProperties(headers={"x-tags": tags}))
    print(f"Shipping {order}: {', '.join(tags)}")


def main(uri: str) -> None:
    with pika.BlockingConnection(pika.URLParameters(uri)) as connection:
        channel = connection.channel()
        # Auto-delete and exclusive, so that nothing is left for the next run.
        channel.exchange_declare("example.shipping", "fanout", auto_delete=True)
        channel.queue_declare("example.courier", exclusive=True)
        channel.queue_declare("example.insurer", exclusive=True)
        either = {"x-tags": "express,fragile"}
        both = {"x-tags": "express,fragile", "x-tags-match": "all"}
        channel.queue_bind("example.courier", "example.shipping", "", either)
        channel.queue_bind("example.insurer", "example.shipping", "", both)

        channel.confirm_delivery()
        ship(channel, "order 1", ["express"])
        ship(channel, "order 2", ["express", "fragile"])
        ship(channel, "order 3", ["bulky"])

        for queue in ("example.courier", "example.insurer"):
            while (body := channel.basic_get(queue, auto_ack=True)[2]) is not None:
                print(f"{queue} got {body.decode()}")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "amqp://127.0.0.1:5672")
