"""A price quote expires on time, although one that lives longer stands ahead of it."""

import sys

import pika


def main(uri: str) -> None:
    with pika.BlockingConnection(pika.URLParameters(uri)) as connection:
        channel = connection.channel()
        arguments = {
            "x-message-ttl": 3_600_000,
            "x-dead-letter-exchange": "",
            "x-dead-letter-routing-key": "example.quotes.expired",
        }
        # Exclusive, so that nothing is left for the next run.
        channel.queue_declare("example.quotes", exclusive=True, arguments=arguments)
        channel.queue_declare("example.quotes.expired", exclusive=True)

        channel.basic_publish("", "example.quotes", b"quote 1")
        print("Offered quote 1 for an hour")
        channel.basic_publish("", "example.quotes", b"quote 2", pika.BasicProperties(expiration="500"))
        print("Offered quote 2 for 500 ms")

        _, _, body = next(channel.consume("example.quotes.expired", auto_ack=True))
        print(f"Expired: {body.decode()}")

        _, _, body = channel.basic_get("example.quotes", auto_ack=True)
        print(f"Still open: {body.decode()}")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "amqp://127.0.0.1:5672")
