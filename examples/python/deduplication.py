"""A payment that is sent twice is confirmed twice and charged once."""

import sys

import pika


def main(uri: str) -> None:
    with pika.BlockingConnection(pika.URLParameters(uri)) as connection:
        channel = connection.channel()
        # Exclusive, so that nothing is left for the next run.
        channel.queue_declare("example.charges", exclusive=True, arguments={"x-dedup-window": 3_600_000})

        channel.confirm_delivery()
        # A publisher that missed a confirm cannot know whether its message arrived, so it sends it again.
        for message_id in ("payment-1", "payment-1", "payment-2"):
            channel.basic_publish("", "example.charges", b"25 EUR", pika.BasicProperties(message_id=message_id))
            print(f"Confirmed {message_id}")

        while True:
            delivery, properties, amount = channel.basic_get("example.charges", auto_ack=True)
            if delivery is None:
                break
            print(f"Charged {amount.decode()} for {properties.message_id}")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "amqp://127.0.0.1:5672")
