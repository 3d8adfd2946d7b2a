{{/*
What every pod has. Takes (list $ $part $secrets).
$secrets maps each folder in /etc/hamlet to a Secret's name, to a {name, key} if only that key is to be mounted, or to "".
*/}}
{{- define "hamlet.pod" -}}
{{- $part := index . 1 -}}
automountServiceAccountToken: false
# Kubernetes's variables for Services would also start with HAMLET_, and clash with the settings.
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
{{- with (first .).Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- range $key, $value := pick $part "nodeSelector" "tolerations" "affinity" "priorityClassName" "serviceAccountName" }}
{{- if $value }}
{{ $key }}: {{ toJson $value }}
{{- end }}
{{- end }}
{{- if values (last .) | compact }}
volumes:
  {{- range $folder, $secret := last . }}
  {{- if $secret }}
  - name: {{ $folder }}
    {{- if kindIs "map" $secret }}
    secret: {secretName: {{ quote $secret.name }}, items: [{key: {{ quote $secret.key }}, path: {{ quote $secret.key }}}]}
    {{- else }}
    secret: {secretName: {{ quote $secret }}}
    {{- end }}
  {{- end }}
  {{- end }}
{{- end }}
{{- end }}

{{/* What every container has. Takes the same arguments as hamlet.pod. */}}
{{- define "hamlet.container" -}}
{{- $root := first . -}}
image: {{ print $root.Values.image.repository ":" ($root.Values.image.tag | default $root.Chart.AppVersion) | quote }}
imagePullPolicy: {{ $root.Values.image.pullPolicy }}
resources: {{ toJson (index . 1).resources }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- if values (last .) | compact }}
volumeMounts:
  {{- range $folder, $secret := last . }}
  {{- if $secret }}
  - {name: {{ $folder }}, mountPath: /etc/hamlet/{{ $folder }}, readOnly: true}
  {{- end }}
  {{- end }}
{{- end }}
{{- end }}
