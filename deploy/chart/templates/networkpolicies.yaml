{{- define "hamlet.fromNamespaces" -}}
- namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: In, values: {{ toJson . }}}
{{- end }}

{{- $policy := .Values.networkPolicy }}
{{- if $policy.enabled }}
{{- $parts := include "hamlet.parts" . | fromYaml }}
{{- range $part := $parts }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "hamlet.partMetadata" (list $ $part) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "hamlet.partSelector" (list $ $part) | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: {{ $part.port }}}]
      {{- if ne $part.name "gateway" }}
      from:
        {{- range $caller := $parts }}
        {{- if has $part.name $caller.calls }}
        - podSelector:
            matchLabels:
              {{- include "hamlet.partSelector" (list $ $caller) | nindent 14 }}
        {{- end }}
        {{- end }}
        {{- if and $part.grpc $policy.grpcClientNamespaces }}
        {{- include "hamlet.fromNamespaces" $policy.grpcClientNamespaces | nindent 8 }}
        {{- end }}
      {{- else if $policy.gatewayClientNamespaces }}
      from:
        {{- include "hamlet.fromNamespaces" $policy.gatewayClientNamespaces | nindent 8 }}
      {{- end }}
    {{- with $policy.monitoringNamespaces }}
    - ports: [{port: 9091}]
      from:
        {{- include "hamlet.fromNamespaces" . | nindent 8 }}
    {{- end }}
{{- end }}
{{- end }}
