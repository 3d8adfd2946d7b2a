{{- range $part := include "hamlet.parts" . | fromYaml }}
{{- if $part.disruptionBudget }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "hamlet.partMetadata" (list $ $part) | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "hamlet.partSelector" (list $ $part) | nindent 6 }}
{{- end }}
{{- end }}
