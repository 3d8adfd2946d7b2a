{{- range $part := include "hamlet.parts" . | fromYaml }}
{{- $port := ternary "grpc" "http" $part.grpc }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "hamlet.partMetadata" (list $ $part) | nindent 2 }}
  {{- if and (eq $part.name "gateway") $.Values.service.annotations }}
  annotations: {{ toJson $.Values.service.annotations }}
  {{- end }}
spec:
  {{- if eq $part.name "gateway" }}
  type: {{ $.Values.service.type }}
  {{- else }}
  # A virtual address would pin each HTTP/2 connection, and so all of a caller's calls, to one pod.
  clusterIP: None
  {{- end }}
  selector:
    {{- include "hamlet.partSelector" (list $ $part) | nindent 4 }}
  ports:
    - {name: {{ $port }}, port: {{ $part.port }}, targetPort: {{ $port }}}
{{- end }}
