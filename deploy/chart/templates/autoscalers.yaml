{{- range $part := include "hamlet.parts" . | fromYaml }}
{{- if $part.autoscaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "hamlet.partMetadata" (list $ $part) | nindent 2 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ $part.fullName }}}
  minReplicas: {{ $part.replicas }}
  maxReplicas: {{ $part.autoscaling.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ $part.autoscaling.targetCPUPercent }}}
{{- end }}
{{- end }}
