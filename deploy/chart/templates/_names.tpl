{{/* The prefix of every name. It leaves room for the longest component name. */}}
{{- define "hamlet.name" -}}
{{- contains "hamlet" .Release.Name | ternary .Release.Name (print .Release.Name "-hamlet") | trunc 52 | trimSuffix "-" -}}
{{- end }}

{{- define "hamlet.selector" -}}
app.kubernetes.io/name: hamlet
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "hamlet.labels" -}}
{{ include "hamlet.selector" . }}
app.kubernetes.io/version: {{ .Values.image.tag | default .Chart.AppVersion | splitList "@" | first | trunc 63 | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/*
Each component, as YAML: its values merged over the defaults, and its fixed settings.
`calls` lists the components that it calls. It sets both their address variables and the NetworkPolicies.
*/}}
{{- define "hamlet.parts" -}}
{{- $fixed := dict
  "community" (dict "grpc" true "port" 9090 "calls" (list "approvals"))
  "search" (dict "grpc" true "port" 9090 "calls" (list "community"))
  "approvals" (dict "grpc" true "port" 9090 "calls" (list "community" "search"))
  "webhook" (dict "grpc" true "port" 9090 "calls" (list "community"))
  "gateway" (dict "grpc" false "port" 8080 "calls" (list "community" "search" "approvals" "webhook" "mcp-bridge"))
  "mcp-bridge" (dict "grpc" false "port" 8080 "calls" (list "community" "search"))
}}
{{- range $name, $part := $fixed }}
{{- $names := dict "name" $name "fullName" (print (include "hamlet.name" $) "-" $name) }}
{{- $own := get $.Values.parts $name }}
{{- $merged := mergeOverwrite (dict "databaseURL" (deepCopy $.Values.database.url)) (deepCopy $.Values.defaults) $own $part $names }}
{{- range $key, $value := pick $own "nodeSelector" "tolerations" "affinity" }}
{{- if not $value }}
{{- $_ := unset $merged $key }}
{{- end }}
{{- end }}
{{- if not $merged.replicas }}
{{- /* An autoscaler's minimum cannot be 0. */}}
{{- $_ := set $merged "autoscaling" (dict "enabled" false) }}
{{- end }}
{{ $name }}: {{ toJson $merged }}
{{- end }}
{{- end }}

{{/* Takes (list $ $part). */}}
{{- define "hamlet.partSelector" -}}
{{ include "hamlet.selector" (first .) }}
app.kubernetes.io/component: {{ (last .).name }}
{{- end }}

{{/* Takes (list $ $part). */}}
{{- define "hamlet.partMetadata" -}}
name: {{ (last .).fullName }}
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  {{- include "hamlet.labels" (first .) | nindent 2 }}
  app.kubernetes.io/component: {{ (last .).name }}
{{- end }}
