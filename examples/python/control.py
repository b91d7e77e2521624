"""A worker asks for a refund again later, then gives it up, and each time says why."""

import sys

import pika
from pika.adapters.blocking_connection import BlockingChannel
from pika.spec import Basic

Message = tuple[Basic.Deliver, pika.BasicProperties, bytes]


def control(channel: BlockingChannel, action: str, refund: Message, details: dict[str, object]) -> None:
    _, properties, body = refund
    headers = {**details, "x-receipt": properties.headers["x-receipt"]}
    channel.basic_publish("waypost.control", action, b"", pika.BasicProperties(headers=headers))
    print(f"{body.decode()} -> {action}: {details['x-error']}")


def main(uri: str) -> None:
    with pika.BlockingConnection(pika.URLParameters(uri)) as connection:
        channel = connection.channel()
        # Exclusive, so that nothing is left for the next run.
        channel.queue_declare("example.refunds", exclusive=True)
        channel.queue_declare("example.refunds.dead", exclusive=True)
        channel.basic_publish("", "example.refunds", b"refund 1")

        inbox = channel.consume("example.refunds", arguments={"x-receipts": True})

        # These settle the delivery, so no ack follows.
        control(channel, "retry", next(inbox), {"x-error": "the bank is busy", "x-deliver-in": 500})
        control(channel, "dead", next(inbox), {"x-error": "the account is closed"})

        _, properties, body = next(connection.channel().consume("example.refunds.dead", auto_ack=True))
        print(f"In example.refunds.dead: {body.decode()}, because {properties.headers['x-error']}")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "amqp://127.0.0.1:5672")
