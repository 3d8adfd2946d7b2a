{{- range $part := include "hamlet.parts" . | fromYaml }}
{{- $secrets := dict "tls" $.Values.tls.secret "private-ca" $.Values.privateCA }}
{{- if $part.grpc }}
{{- $_ := merge $secrets (dict "postgres" $.Values.database.tls.secret "nats" $.Values.nats.tls.secret "nats-credentials" $.Values.nats.credentials.name) }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "hamlet.partMetadata" (list $ $part) | nindent 2 }}
spec:
  {{- if not $part.autoscaling.enabled }}
  replicas: {{ $part.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      {{- include "hamlet.partSelector" (list $ $part) | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "hamlet.partMetadata" (list $ $part) | fromYaml).labels $part.podLabels | toYaml | nindent 8 }}
      {{- with $part.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      {{- include "hamlet.pod" (list $ $part $secrets) | nindent 6 }}
      # After the delay, a component gives calls in flight up to 28 seconds.
      terminationGracePeriodSeconds: {{ add $part.shutdownDelaySeconds 40 }}
      topologySpreadConstraints:
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "hamlet.partSelector" (list $ $part) | nindent 14 }}
        {{- end }}
      containers:
        - name: {{ $part.name }}
          {{- include "hamlet.container" (list $ $part $secrets) | nindent 10 }}
          args: [serve, {{ $part.name }}]
          env:
            {{- include "hamlet.env" (list $ $part) | trim | nindent 12 }}
          ports:
            - {name: {{ ternary "grpc" "http" $part.grpc }}, containerPort: {{ $part.port }}}
            - {name: ops, containerPort: 9091}
          livenessProbe:
            httpGet: {path: /healthz, port: ops}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: ops}
            periodSeconds: 3
            timeoutSeconds: 3
{{- end }}
