{{- if and (gt (int .Values.replicas) 1) (not .Values.leaderElection.enabled) }}
{{- fail "two replicas would both write to AWS: set leaderElection.enabled=true, or replicas=1" }}
{{- end }}
{{- if and (not .Values.leaderElection.enabled) (ne ((.Values.strategy).type | default "Recreate") "Recreate") }}
{{- fail "in a rolling update two Pods would write to AWS: set leaderElection.enabled=true, or remove strategy" }}
{{- end }}
{{- $repository := required "image.repository is not set: build the Dockerfile, push it to your registry, and name it here" .Values.image.repository }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "lambda-operator.metadata" (list . (dict "annotations" .Values.deploymentAnnotations)) | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  {{- if hasKey .Values "revisionHistoryLimit" }}
  revisionHistoryLimit: {{ .Values.revisionHistoryLimit | int }}
  {{- end }}
  {{- if not .Values.leaderElection.enabled }}
  strategy: {type: Recreate}
  {{- else if .Values.strategy }}
  strategy:
    {{- toYaml .Values.strategy | nindent 4 }}
  {{- end }}
  selector:
    matchLabels:
      {{- include "lambda-operator.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "lambda-operator.selectedLabelsWith" (list . .Values.podLabels) | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "lambda-operator.serviceAccount" . | quote }}
      # Also where the service account says otherwise, as the operator is a client of the API server.
      automountServiceAccountToken: true
      securityContext:
        {{- with .Values.podSecurityContext }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
        {{- end }}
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
            - --http-addr=[::]:{{ include "lambda-operator.port" . }}
            - --log-format={{ .Values.log.format }}
            - --log-level={{ .Values.log.level }}
            - --resync-interval={{ .Values.resyncInterval }}
            - --drift-interval={{ .Values.driftInterval | default "1m" }}
            - --aws-quota-percent={{ .Values.aws.quotaPercent | default 70 | int }}
            - --default-deletion-policy={{ .Values.defaultDeletionPolicy }}
            {{- with .Values.defaultProgressDeadline }}
            - --default-progress-deadline={{ . }}
            {{- end }}
            {{- with .Values.eventsQueue }}
            - --events-queue={{ . }}
            {{- end }}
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
            {{- with (.Values.managedRoles | default dict).permissionsBoundary }}
            - {{ print "--role-boundary=" . | quote }}
            {{- end }}
            {{- if (.Values.triggers | default dict).enabled }}
            - --allow-triggers
            {{- end }}
            {{- range .Values.clusterReferences }}
            - --cluster-references={{ .group }}/{{ .kind }}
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
            {{- $proxy := .Values.proxy | default dict }}
            {{- with $proxy.httpsProxy }}
            - {name: HTTPS_PROXY, value: {{ quote . }}}
            {{- end }}
            {{- with $proxy.httpProxy }}
            - {name: HTTP_PROXY, value: {{ quote . }}}
            {{- end }}
            {{- if or $proxy.httpsProxy $proxy.httpProxy $proxy.noProxy }}
            {{- $listed := $proxy.noProxy | default "" | nospace | splitList "," | compact }}
            # It ends with the Pod Identity agent and the instance metadata service, in both IP families.
            - name: NO_PROXY
              value: {{ concat $listed (list "169.254.170.23" "fd00:ec2::23" "169.254.169.254" "fd00:ec2::254") | join "," | quote }}
            {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- with .Values.extraEnvFrom }}
          envFrom:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          {{- with .Values.extraVolumeMounts }}
          volumeMounts:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - {name: http, containerPort: {{ include "lambda-operator.port" . }}}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            {{- with .Values.securityContext }}
            {{- toYaml . | nindent 12 }}
            {{- else }}
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            {{- end }}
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
      {{- with .Values.extraVolumes }}
      volumes:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- if and .Values.hostNetwork (not .Values.dnsPolicy) }}
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      {{- $keys := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "topologySpreadConstraints" }}
      {{- $keys = concat $keys (list "runtimeClassName" "hostNetwork" "dnsPolicy" "dnsConfig" "hostAliases") }}
      {{- with include "lambda-operator.ifSet" (prepend $keys .Values) }}
      {{- . | nindent 6 }}
      {{- end }}
