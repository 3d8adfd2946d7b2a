{{- $job := merge (dict "name" "migrate" "fullName" (print (include "hamlet.name" .) "-migrate")) .Values.defaults }}
{{- $secrets := dict "postgres" .Values.database.tls.secret "private-ca" .Values.privateCA }}
{{- $databases := list }}
{{- $services := dict }}
{{- range include "hamlet.parts" . | fromYaml }}
{{- if .grpc }}
{{- $databases = append $databases .databaseURL | uniq }}
{{- $_ := set $services (toJson .databaseURL) (append (get $services (toJson .databaseURL) | default list) .name) }}
{{- end }}
{{- end -}}
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "hamlet.partMetadata" (list . $job) | nindent 2 }}
  annotations:
    # If it fails, the release stops here and the old pods keep serving.
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 3
  activeDeadlineSeconds: {{ int .Values.migrationDeadlineSeconds }}
  template:
    metadata:
      labels:
        {{- merge (include "hamlet.partSelector" (list . $job) | fromYaml) $job.podLabels | toYaml | nindent 8 }}
      {{- with $job.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      {{- include "hamlet.pod" (list . $job $secrets) | nindent 6 }}
      restartPolicy: Never
      containers:
        {{- range $i, $database := $databases }}
        - name: migrate-{{ $i }}
          {{- include "hamlet.container" (list $ $job $secrets) | nindent 10 }}
          args: {{ prepend (get $services (toJson $database)) "migrate" | toJson }}
          env:
            {{- print (include "hamlet.databaseEnv" (list $ $database)) (include "hamlet.trustEnv" $.Values) | trim | nindent 12 }}
            {{- with $job.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
        {{- end }}
