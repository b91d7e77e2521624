# Three nodes that are one broker. First set the image below and create the secret: see docs/operate/installing.md.

# For clients. Any ready node will do.
apiVersion: v1
kind: Service
metadata:
  name: waypost
spec:
  selector:
    app.kubernetes.io/name: waypost
  ports:
    - {name: amqp, port: 5672}
    - {name: http, port: 15672}
---
# Gives each node its name.
apiVersion: v1
kind: Service
metadata:
  name: waypost-nodes
spec:
  clusterIP: None
  # No node is ready until the nodes have found each other.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: waypost
  ports:
    - {name: cluster, port: 25672}
    - {name: metrics, port: 15692}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: waypost
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: waypost
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: waypost
spec:
  serviceName: waypost-nodes
  # Scaling does not change the cluster's members: see docs/operate/cluster.md.
  replicas: 3
  # In order, the first node would wait for the others, and they for it.
  podManagementPolicy: Parallel
  # A node is ready once it knows a leader. This gives it time to catch up before an update stops the next.
  minReadySeconds: 30
  selector:
    matchLabels:
      app.kubernetes.io/name: waypost
  template:
    metadata:
      labels:
        app.kubernetes.io/name: waypost
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      affinity:
        podAntiAffinity:
          # Two nodes on one machine fail together. Leave this out to try the cluster on fewer than three.
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels:
                  app.kubernetes.io/name: waypost
      containers:
        - name: waypost
          image: waypost:0.1.0-SNAPSHOT
          env:
            - name: WAYPOST_NODE
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - name: WAYPOST_PEERS
              value: waypost-0=waypost-0.waypost-nodes:25672,waypost-1=waypost-1.waypost-nodes:25672,waypost-2=waypost-2.waypost-nodes:25672
            - {name: WAYPOST_CLUSTER_SECRET_FILE, value: /etc/waypost/cluster-secret}
            - {name: WAYPOST_ADMIN_PASSWORD_FILE, value: /etc/waypost/admin-password}
            - {name: WAYPOST_METRICS_PORT, value: "15692"}
            # In a small container Java would pick a collector whose pauses can outlast an election.
            - {name: JAVA_OPTS, value: -Xmx768m -XX:+UseG1GC}
          ports:
            - {name: amqp, containerPort: 5672}
            - {name: http, containerPort: 15672}
            - {name: metrics, containerPort: 15692}
            - {name: cluster, containerPort: 25672}
          readinessProbe:
            httpGet: {path: /health/ready, port: http}
            periodSeconds: 5
            timeoutSeconds: 6
          # There is no liveness probe, since a node that fails exits.
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/waypost}
            - {name: secret, mountPath: /etc/waypost, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: secret
          secret: {secretName: waypost, defaultMode: 0440}
        - name: tmp
          emptyDir: {}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          # History takes up to 10 GiB, and the replicated log 1 GiB. The rest is for queued messages.
          requests: {storage: 30Gi}
