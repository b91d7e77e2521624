"""The active worker hangs on an invoice, so the broker cancels it and hands over to the standby."""

import sys

import pika
from pika.adapters.blocking_connection import BlockingChannel
from pika.spec import Basic


def hang(channel: BlockingChannel, delivery: Basic.Deliver, properties: pika.BasicProperties, body: bytes) -> None:
    print(f"The active worker hangs on {body.decode()}")


def main(uri: str) -> None:
    with pika.BlockingConnection(pika.URLParameters(uri)) as connection:
        channel = connection.channel()
        # Exclusive, so that nothing is left for the next run.
        channel.queue_declare("example.invoices", exclusive=True, arguments={"x-single-active-consumer": True})

        timeout = {"x-consumer-timeout": 1000, "x-timeout-action": "cancel"}
        channel.basic_consume("example.invoices", hang, arguments=timeout)

        standby = connection.channel()
        handed_over: list[tuple[Basic.Deliver, bytes]] = []
        standby.basic_consume("example.invoices", lambda _, delivery, __, body: handed_over.append((delivery, body)))

        channel.basic_publish("", "example.invoices", b"invoice 1")
        channel.start_consuming()  # Returns once this channel has no consumer left.
        print("The broker cancelled the active worker")

        while not handed_over:
            connection.process_data_events(time_limit=None)
        delivery, body = handed_over[0]
        print(f"The standby booked {body.decode()}")
        standby.basic_ack(delivery.delivery_tag)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "amqp://127.0.0.1:5672")
