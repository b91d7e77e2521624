"""A failing payment is retried after 200, 400 and 800 ms, and then moves to the dead queue."""

import sys

import pika
from pika.adapters.blocking_connection import BlockingChannel
from pika.spec import Basic


def charge(channel: BlockingChannel, delivery: Basic.Deliver, properties: pika.BasicProperties, body: bytes) -> None:
    failures = (properties.headers or {}).get("x-delivery-count", 0)
    print(f"The bank is down (earlier failures: {failures:d})")
    channel.basic_reject(delivery.delivery_tag, requeue=True)


def give_up(channel: BlockingChannel, delivery: Basic.Deliver, properties: pika.BasicProperties, body: bytes) -> None:
    print(f"In example.payments.dead: {body.decode()}")
    channel.stop_consuming()


def main(uri: str) -> None:
    with pika.BlockingConnection(pika.URLParameters(uri)) as connection:
        channel = connection.channel()
        arguments = {
            "x-delayed-retry-min": 200,
            "x-delayed-retry-multiplier": 2,
            "x-delayed-retry-max": 60_000,
            "x-delivery-limit": 3,
        }
        # Exclusive, so that nothing is left for the next run.
        channel.queue_declare("example.payments", exclusive=True, arguments=arguments)
        # The broker would create this one at the first dead letter, but a consumer needs it sooner.
        channel.queue_declare("example.payments.dead", exclusive=True)
        channel.basic_publish("", "example.payments", b"payment 1")

        channel.basic_consume("example.payments", charge)
        channel.basic_consume("example.payments.dead", give_up, auto_ack=True)
        channel.start_consuming()


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "amqp://127.0.0.1:5672")
