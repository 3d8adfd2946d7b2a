{{- $metrics := dict "name" "metrics" "fullName" (print (include "hamlet.name" .) "-metrics") }}
{{- $metadata := include "hamlet.partMetadata" (list . $metrics) | fromYaml }}
{{- $_ := merge $metadata.labels .Values.monitoring.labels }}

{{- if .Values.monitoring.serviceMonitor }}
---
# Separate from the components' own Services, so that publishing the gateway does not publish its metrics.
apiVersion: v1
kind: Service
metadata:
  {{- toYaml $metadata | nindent 2 }}
spec:
  clusterIP: None
  selector:
    {{- include "hamlet.selector" . | nindent 4 }}
  ports:
    - {name: ops, port: 9091, targetPort: ops}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- toYaml $metadata | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "hamlet.partSelector" (list . $metrics) | nindent 6 }}
  endpoints:
    - port: ops
{{- end }}

{{- if .Values.monitoring.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- toYaml $metadata | nindent 2 }}
spec:
  {{- .Files.Get "monitoring/alerts.yaml" | nindent 2 }}
{{- end }}

{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- merge (dict "labels" (dict "grafana_dashboard" "1")) $metadata | toYaml | nindent 2 }}
data:
  hamlet.json: |
    {{- .Files.Get "monitoring/dashboard.json" | nindent 4 }}
{{- end }}
