# Prometheus alert rules for applications that use the bus. The thresholds are starting points.
# All instances of an application report the same tables, so those rules fire once for each job.
groups:
  - name: waypost-bus
    rules:
      - alert: WaypostBusDisconnected
        expr: waypost_bus_connected == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} of {{ $labels.job }} cannot publish to its broker"
          description: Its events wait in the outbox. Its health indicator says why.

      - alert: WaypostBusOutboxLate
        expr: >-
          max without (instance) (waypost_bus_outbox_oldest_seconds > 300
          and waypost_bus_outbox_waiting > waypost_bus_outbox_stuck)
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.job }} has an event that has waited {{ $value | humanizeDuration }} in its outbox"
          description: Committed events do not reach the broker. Look at the list of waiting messages.

      - alert: WaypostBusOutboxStuck
        expr: max without (instance) (waypost_bus_outbox_stuck) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.job }} has {{ $value }} events that no subscriber takes, or that the broker refuses"
          description: The list of stuck messages says why. Start the subscriber, or discard them.

      - alert: WaypostBusFailedMessages
        expr: max without (instance) (waypost_bus_failed) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.job }} has {{ $value }} failed messages"
          description: Mend the cause, and retry or discard them.

      - alert: WaypostBusKeysHeld
        expr: max without (instance) (waypost_bus_keys_held) > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.job }} has {{ $value }} keys that wait for a dead message"
          description: No later message of such a key is handled until the dead one is retried or discarded.

      - alert: WaypostBusBindingUnhandled
        expr: max without (instance) (waypost_bus_bindings_unhandled) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.job }} has {{ $value }} bindings that no running instance handles"
          description: Their messages pile up. Start an instance that handles them, or unbind them.

      - alert: WaypostBusSubscriptionPaused
        expr: waypost_bus_subscriptions_paused > 0
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} of {{ $labels.job }} has {{ $value }} paused subscriptions"
          description: Resume them if the pause has been forgotten.
