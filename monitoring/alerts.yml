# Prometheus alert rules for Waypost. The thresholds are starting points; the first rule assumes the job name "waypost".
groups:
  - name: waypost
    rules:
      - alert: WaypostDown
        expr: up{job="waypost"} == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} does not answer"
          description: Its exit status and the last lines of its log say why it stopped.

      - alert: WaypostNoLeader
        expr: waypost_cluster_node_has_leader == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "Node {{ $labels.node }} knows no leader and serves no client"
          description: If every node says so, most nodes are down or cut off, and nothing is confirmed.

      - alert: WaypostNodeUnreachable
        expr: waypost_cluster_member_role{role="unreachable"} == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The leader cannot reach node {{ $labels.member }}"
          description: Bring it back or replace it. A cluster stops when it loses its majority.

      - alert: WaypostNodeBehind
        expr: waypost_cluster_member_lag > 1000 and ignoring (role) waypost_cluster_member_role{role="follower"} == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "Node {{ $labels.member }} lacks {{ $value }} entries of the log"
          description: Its disk or its network is too slow. If another node fails, confirms wait until it has caught up.

      - alert: WaypostPublishersBlocked
        expr: waypost_disk_alarm == 1
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} is short of disk, so no node takes messages"
          description: Free some space or drain the deepest queues. Consumers go on meanwhile.

      - alert: WaypostNodeLowOnMemory
        expr: max without (instance) (waypost_cluster_member_low_memory) == 1
        labels:
          severity: critical
        annotations:
          summary: "Node {{ $labels.member }} has too little memory for the cluster's state, so no node takes messages"
          description: Restart it with a larger heap, or delete what is not needed. Consumers go on meanwhile.

      - alert: WaypostAlarm
        expr: waypost_alarms{kind!~"low_disk|low_memory"} > 0
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} has raised the alarm {{ $labels.kind }}"
          description: The console's overview and `waypost alarms` say what happened and what to do.

      - alert: WaypostDiskFilling
        expr: predict_linear(waypost_disk_free_bytes[1h], 4 * 3600) < waypost_disk_free_limit_bytes
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} will reach min-free-disk within four hours"
          description: It then gives up history, and blocks publishers until there is room.

      - alert: WaypostQueueWithoutConsumers
        # A queue of dead letters is meant to have none, and so are the bus's lists of subscribers and its rate permits.
        expr: waypost_queue_messages_ready > waypost_queue_messages_dead and waypost_queue_consumers{queue!~"waypost[.]bus[.].*|.*[.]rate[.][0-9a-f]+"} == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "Nobody consumes {{ $labels.queue }} in {{ $labels.vhost }}"
          description: "{{ $value }} messages are ready."

      - alert: WaypostOldMessage
        expr: waypost_queue_oldest_message_age_seconds > 900 and waypost_queue_consumers > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "A message has been in {{ $labels.queue }} in {{ $labels.vhost }} for {{ $value | humanizeDuration }}"
          description: The queue's page in the console lists its oldest messages and its stuck keys.

      - alert: WaypostBacklogGrowing
        expr: >-
          deriv(rabbitmq_queue_messages[1m]) - deriv(waypost_queue_messages_dead[1m]) > 1
          and waypost_queue_oldest_message_age_seconds > 5
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.queue }} in {{ $labels.vhost }} grows by {{ $value | humanize }} messages a second"
          description: Its consumers are gone, stuck or too slow.

      - alert: WaypostSlowDelivery
        # The share beyond a bucket's bound is exact, where a quantile of a queue's few buckets would be a guess.
        expr: >-
          1 - rate(waypost_queue_latency_seconds_bucket{le="15.0"}[5m])
          / ignoring (le) rate(waypost_queue_latency_seconds_count[5m]) > 0.01
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value | humanizePercentage }} of messages wait over 15 s in {{ $labels.queue }} in {{ $labels.vhost }}"
          description: Its consumers do not keep up, or its rate limit is too low.

      - alert: WaypostUndecidedMessages
        expr: waypost_messages_undecided > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} prepared messages on {{ $labels.instance }} got no answer to their checks"
          description: The console lists them under Undecided, and commits them or rolls them back.

      - alert: WaypostDeadLetters
        expr: waypost_queue_messages_dead > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.queue }} in {{ $labels.vhost }} holds {{ $value }} dead letters"
          description: The console groups them by error, and redrives or discards them.

      - alert: WaypostUnroutableMessages
        # Celery broadcasts events and control messages whether or not anyone listens.
        # The second part is for an exchange that is new, and has lost messages before its first scrape.
        expr: >-
          increase(waypost_exchange_messages_unroutable_total{exchange!~".*celeryev.*|.*[.]pidbox"}[5m]) > 0
          or (waypost_exchange_messages_unroutable_total{exchange!~".*celeryev.*|.*[.]pidbox"} > 0
          unless last_over_time(waypost_exchange_messages_unroutable_total[1h] offset 5m))
        labels:
          severity: warning
        annotations:
          summary: 'Messages to exchange {{ or $labels.exchange "amq.default" }} in {{ $labels.vhost }} reach no queue'
          description: Search for the state "unroutable", add the missing binding, and resend them.

      - alert: WaypostWebhookFailing
        expr: rate(waypost_webhook_failures_total[5m]) > rate(waypost_webhook_requests_total[5m]) / 2
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "Most requests of webhook {{ $labels.webhook }} in {{ $labels.vhost }} fail"
          description: Each failure's text is in its message's timeline.

      - alert: WaypostWebhookStopped
        expr: waypost_webhook_up == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Webhook {{ $labels.webhook }} in {{ $labels.vhost }} is not consuming"
          description: GET /api/webhooks says why. Its queue may be gone, or its destination no longer allowed.
