"""Schedules payment reminders, and cancels the one for an order that is paid."""

import sys

import pika
from pika.adapters.blocking_connection import BlockingChannel


def schedule(channel: BlockingChannel, message_id: str, delay_millis: int) -> None:
    properties = pika.BasicProperties(message_id=message_id, headers={"x-deliver-in": delay_millis})
    channel.basic_publish("", "example.emails", message_id.encode(), properties)
    print(f"Scheduled {message_id} in {delay_millis} ms")


def main(uri: str) -> None:
    with pika.BlockingConnection(pika.URLParameters(uri)) as connection:
        channel = connection.channel()
        # Exclusive, so that nothing is left for the next run.
        channel.queue_declare("example.emails", exclusive=True)

        # The transaction is optional: it keeps the cancellation from coming too late for so short a delay.
        channel.tx_select()
        schedule(channel, "reminder-1", 500)
        schedule(channel, "reminder-2", 1000)
        schedule(channel, "receipt-1", 0)
        cancel = pika.BasicProperties(headers={"x-message-id": "reminder-1"})
        channel.basic_publish("waypost.control", "cancel", b"", cancel)
        channel.tx_commit()
        print("Order 1 is paid: cancelled reminder-1")

        inbox = channel.consume("example.emails", auto_ack=True)
        for _ in range(2):
            _, _, body = next(inbox)
            print(f"Received {body.decode()}")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "amqp://127.0.0.1:5672")
