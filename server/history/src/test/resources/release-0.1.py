"""Made release-0.1.zip, with the jar of release 0.1 and pika: python3 release-0.1.py JAR ZIP

Do not run it again: every later version has to open those bytes. ReleasedFolderTest says what must be found in them.
"""
import json, re, subprocess, sys, tempfile, time, urllib.request, zipfile
from pathlib import Path
import pika

HOUR = 3_600_000


def fill(host, amqp, http):
    def put(path, body):
        urllib.request.urlopen(urllib.request.Request(
            f"{http}/api/{path}", json.dumps(body).encode(), method="PUT",
            headers={"Content-Type": "application/json", "Authorization": "Basic Z3Vlc3Q6Z3Vlc3Q="}))

    def declare(queue, arguments=None):
        channel.queue_declare(queue, durable=True, arguments=arguments)

    def send(key, name, headers=None, exchange="", body=None, **more):
        properties = pika.BasicProperties(delivery_mode=2, message_id=name, headers=headers, **more)
        channel.basic_publish(exchange, key, body or name, properties)

    def reject(queue):
        channel.basic_reject(channel.basic_get(queue)[0].delivery_tag, requeue=True)

    put(f"vhosts/{host}", {})
    put(f"users/{host}", {"password": "secret", "tags": "management"})
    put(f"permissions/{host}/guest", {"configure": ".*", "write": ".*", "read": ".*"})
    # Lookahead, a possessive quantifier, and a class that only Java knows.
    put(f"permissions/{host}/{host}", {"configure": r"^(?!amq\.)\w++$", "write": r"^\p{javaLowerCase}+$", "read": ".*"})
    put(f"policies/{host}/orders", {"pattern": "^orders", "definition": {"message-ttl": HOUR, "max-length": 100}})
    put(f"policies/{host}/odd", {"pattern": r"^odd[\w&&[^0-9]]$", "definition": {
        "max-length": 7, "ha-mode": "all", "queue-mode": "lazy", "max-age": "1D", "dead-letter-strategy": "any"}})

    channel = pika.BlockingConnection(pika.URLParameters(f"{amqp}/{host}")).channel()
    channel.confirm_delivery()

    declare("orders", {"x-delivery-limit": 0})
    for name in ("acked", "rejected", "expires"):
        send("orders", name)
    channel.basic_ack(channel.basic_get("orders")[0].delivery_tag)
    reject("orders")

    # Arguments that this release stores without looking at them.
    declare("oddx", {"x-message-deduplication": True, "x-cache-size": "many", "x-dead-letter-strategy": 5,
                     "x-max-age": "1D", "x-timeout-action": "none", "x-history": 7, "x-queue-mode": "lazy"})
    channel.exchange_declare("odd", "fanout", durable=True, arguments={
        "x-message-deduplication": True, "x-cache-ttl": "long", "alternate-exchange": ""})
    channel.queue_bind("oddx", "odd")
    send("", "odd", exchange="odd")

    declare("quorum", {"x-queue-type": "quorum"})
    send("quorum", "low", priority=1)
    send("quorum", "high", priority=9)

    declare("backlog", {"x-max-priority": 5, "x-dedup-window": 48 * HOUR})
    send("backlog", "out")
    channel.basic_get("backlog")
    for number in range(50):
        send("backlog", str(number))
    send("backlog", "split", body="split" * 60_000)
    send("backlog", "urgent", priority=3)

    declare("keyed", {"x-delayed-retry-min": HOUR})
    for name in ("retries", "waits"):
        send("keyed", name, {"x-order-key": "k"})
    reject("keyed")

    declare("delayed")
    channel.exchange_declare("later", "x-delayed-message", durable=True, arguments={"x-delayed-type": "topic"})
    channel.queue_bind("delayed", "later", "order.*")
    send("order.paid", "first", {"x-delay": HOUR}, exchange="later")
    for name in ("cancelled", "second"):
        send("delayed", name, {"x-deliver-in": 2 * HOUR})
    send("cancel", "-", {"x-message-id": "cancelled"}, exchange="waypost.control")
    declare("countdown", {"x-message-ttl": 3 * HOUR, "x-dead-letter-exchange": "", "x-dead-letter-routing-key": "delayed"})
    send("countdown", "third")

    for queue in ("committed", "checks", "hooked"):
        declare(queue)
    send("committed", "prepared", {"x-prepare": "open", "x-prepare-check": "checks", "x-prepare-timeout": HOUR})
    put(f"webhooks/{host}/shop", {"queue": "hooked", "url": "http://127.0.0.1:9/in", "secret": "whsec_" + "A" * 32})

    channel.queue_declare("private", exclusive=True, arguments={"x-delivery-limit": 0})
    send("private", "private")
    reject("private")
    send("oddx", "last")
    return channel


with tempfile.TemporaryDirectory() as data, zipfile.ZipFile(sys.argv[2], "x", zipfile.ZIP_DEFLATED) as archive:
    for host in ("stopped", "killed"):
        broker = subprocess.Popen(
            ["java", "-jar", sys.argv[1], "serve", "--data", data, "--amqp-port=0", "--http-port=0",
             "--webhook-destination=http://127.0.0.1:9"], stdout=subprocess.PIPE, text=True)
        try:
            ready = broker.stdout.readline()
            kept_open = fill(host, re.search(r"amqp://[\w.:]+", ready)[0], re.search(r"http://[\w.:]+", ready)[0])
        finally:
            broker.terminate() if host == "stopped" else broker.kill()
            broker.wait()
        for file in sorted(Path(data).iterdir()):
            archive.write(file, f"{host}/{file.name}")
print("written at", int(time.time() * 1000))
