{{- if and (gt (int .Values.replicas) 1) (not .Values.leaderElection.enabled) }}
{{- fail "two replicas would both write to AWS: set leaderElection.enabled=true, or replicas=1" }}
{{- end }}
{{- $repository := required "image.repository is not set: build the Dockerfile, push it to your registry, and name it here" .Values.image.repository }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "lambda-operator.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  {{- if not .Values.leaderElection.enabled }}
  strategy: {type: Recreate}
  {{- end }}
  selector:
    matchLabels:
      {{- include "lambda-operator.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "lambda-operator.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "lambda-operator.serviceAccount" . | quote }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: operator
          {{- if .Values.image.digest }}
          image: {{ printf "%s@%s" $repository .Values.image.digest | quote }}
          {{- else }}
          image: {{ printf "%s:%s" $repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          {{- end }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - run
            - --http-addr=0.0.0.0:8080
            - --log-format={{ .Values.log.format }}
            - --log-level={{ .Values.log.level }}
            - --resync-interval={{ .Values.resyncInterval }}
            - --drift-interval={{ .Values.driftInterval | default "1m" }}
            - --aws-quota-percent={{ .Values.aws.quotaPercent | default 70 | int }}
            - --default-deletion-policy={{ .Values.defaultDeletionPolicy }}
            {{- with .Values.clusterId }}
            - --cluster-id={{ . }}
            {{- end }}
            {{- with .Values.namespaces }}
            - --namespaces={{ join "," . }}
            {{- end }}
            {{- with .Values.selector }}
            - {{ print "--selector=" . | quote }}
            {{- end }}
            {{- if .Values.requireAccount }}
            - --require-account
            {{- end }}
            {{- if .Values.leaderElection.enabled }}
            - --leader-elect
            - --lease-name={{ include "lambda-operator.name" . }}
            - --lease-namespace={{ .Release.Namespace }}
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ . | quote }}
            {{- end }}
          env:
            # A container that restarts in the same Pod need not wait for its own Lease to run out.
            - name: LAMBDA_OPERATOR_LEASE_IDENTITY
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            {{- with .Values.aws.region }}
            - {name: AWS_REGION, value: {{ . }}}
            {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: http, containerPort: 8080}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          # Start-up says on its last line what is missing.
          terminationMessagePolicy: FallbackToLogsOnError
      affinity:
        {{- with .Values.affinity }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    {{- include "lambda-operator.selectorLabels" $ | nindent 20 }}
        {{- end }}
      {{- range $key := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "topologySpreadConstraints" }}
      {{- with get $.Values $key }}
      {{- dict $key . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
