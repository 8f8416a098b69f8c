# lambda-operator without Helm: see docs/install.md. Set the image before you apply this.
# Never give this file to `kubectl delete`: deleting a CRD deletes every function.
# Generated from the chart by `UPDATE=1 scripts/test generated`.
apiVersion: v1
kind: Namespace
metadata:
  name: lambda-operator
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: "lambda-operator"
  namespace: "lambda-operator"
  labels:
    app.kubernetes.io/instance: lambda-operator
    app.kubernetes.io/name: lambda-operator
    app.kubernetes.io/version: 0.1.0

---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: awsaccounts.lambda-operator.dev
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: lambda-operator.dev
  names:
    kind: AWSAccount
    plural: awsaccounts
    singular: awsaccount
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.accountId
      name: Account
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: An AWS account that namespaces are granted the use of.
        properties:
          spec:
            description: How to reach an AWS account, and who may do what in it.
            properties:
              eventsQueueArn:
                description: >-
                  An SQS queue with EventBridge's notices of changes in this account, so that
                  they are seen within seconds. It is read with the account's role.
                maxLength: 160
                type: string
                x-kubernetes-validations:
                - message: >-
                    must be the ARN of a standard SQS queue (not FIFO), such as
                    arn:aws:sqs:eu-west-1:111122223333:lambda-operator-events
                  rule: >-
                    self.matches(r'^(arn:aws[a-z-]*:sqs:[a-z0-9-]{1,32}:[0-9]{12}:[A-Za-z0-9_-]{1,80})$')
              externalId:
                description: The external id that the role's trust policy asks for.
                maxLength: 1224
                type: string
                x-kubernetes-validations:
                - message: "must be at least two letters, digits or _ + = , . @ : / -"
                  rule: self.matches(r'^([A-Za-z0-9_+=,.@:/-]{2,})$')
              grants:
                description: >-
                  Who may do what. One grant must allow all that an object asks for; with no
                  grants, nothing is allowed.
                items:
                  description: >-
                    Each list holds patterns in which `*` stands for any text. An empty list allows
                    nothing.
                  properties:
                    executionRoles:
                      description: The roles that their functions may run as, by ARN.
                      items:
                        maxLength: 700
                        type: string
                        x-kubernetes-validations:
                        - message: >-
                            must be a role's whole ARN, in which * stands for any text, such as
                            arn:aws:iam::111122223333:role/shop-*
                          rule: self.matches(r'^([*]|arn:[!-~]+)$')
                      maxItems: 32
                      type: array
                    functionNames:
                      description: The names that their functions may have in AWS.
                      items:
                        maxLength: 140
                        type: string
                        x-kubernetes-validations:
                        - message: must be a name in which * stands for any text, such as shop-*
                          rule: self.matches(r'^([*A-Za-z0-9_-]+)$')
                      maxItems: 64
                      type: array
                    httpApis:
                      description: Lets them have HTTPAPIs and routes.
                      properties:
                        domains:
                          description: Where their HTTPAPIs may be mapped, as host/key, such as api.example.com/shop*.
                          items:
                            type: string
                          maxItems: 32
                          type: array
                        ids:
                          description: The ids of other people's APIs that their functions may add routes to.
                          items:
                            maxLength: 140
                            type: string
                            x-kubernetes-validations:
                            - message: must be a name in which * stands for any text, such as a1b2c3d4e5
                              rule: self.matches(r'^([*a-z0-9]+)$')
                          maxItems: 32
                          type: array
                        names:
                          description: >-
                            The names that their HTTPAPIs may have in AWS. Their functions may add any
                            route to those.
                          items:
                            maxLength: 140
                            type: string
                            x-kubernetes-validations:
                            - message: must be a name in which * stands for any text, such as shop-*
                              rule: self.matches(r'^([* A-Za-z0-9._-]+)$')
                          maxItems: 32
                          type: array
                        routeKeys:
                          description: The routes that they may add to those, such as "* /shop/*".
                          items:
                            type: string
                          maxItems: 64
                          type: array
                      type: object
                    layerNames:
                      description: The names that their layers may have in AWS.
                      items:
                        maxLength: 140
                        type: string
                        x-kubernetes-validations:
                        - message: must be a name in which * stands for any text, such as shop-*
                          rule: self.matches(r'^([*A-Za-z0-9_-]+)$')
                      maxItems: 64
                      type: array
                    logGroupNames:
                      description: >-
                        The log groups that their functions may manage, or log to through a managed
                        role, besides /aws/lambda/ and their own name; and those that their HTTPAPIs may log
                        to.
                      items:
                        maxLength: 140
                        type: string
                        x-kubernetes-validations:
                        - message: must be a name in which * stands for any text, such as /shop/*
                          rule: self.matches(r'^([*A-Za-z0-9._/#-]+)$')
                      maxItems: 32
                      type: array
                    managedRoles:
                      description: Lets their functions have a managedRole, and says what that may have.
                      properties:
                        actions:
                          description: The actions that their statements may allow.
                          items:
                            maxLength: 128
                            type: string
                            x-kubernetes-validations:
                            - message: >-
                                must be a service and an action, in which * stands for any text, such as
                                ses:Send*
                              rule: self.matches(r'^([*]|[A-Za-z0-9-]+:[A-Za-z0-9*?]+)$')
                          maxItems: 64
                          type: array
                        managedPolicyArns:
                          description: The managed policies that they may attach.
                          items:
                            maxLength: 400
                            type: string
                            x-kubernetes-validations:
                            - message: >-
                                must be an ARN in which * stands for any text, such as
                                arn:aws:iam::111122223333:policy/shop-*
                              rule: self.matches(r'^([*]|arn:[ -~]+)$')
                          maxItems: 32
                          type: array
                        permissionsBoundary:
                          description: The permissions boundary that each of those roles gets.
                          maxLength: 700
                          type: string
                          x-kubernetes-validations:
                          - message: >-
                              must be the ARN of a managed policy, such as
                              arn:aws:iam::111122223333:policy/lambda-operator-boundary
                            rule: >-
                              self.matches(r'^(arn:aws[a-z-]*:iam::(aws|[0-9]{12}):policy/[A-Za-z0-9_+=,.@/-]+)$')
                        resources:
                          description: >-
                            The ARNs that their rights may name, whether derived or written. A wildcard in
                            a right must be covered whole.
                          items:
                            maxLength: 400
                            type: string
                            x-kubernetes-validations:
                            - message: >-
                                must be an ARN in which * stands for any text, such as
                                arn:aws:sqs:*:111122223333:shop-*
                              rule: self.matches(r'^([*]|arn:[ -~]+)$')
                          maxItems: 64
                          type: array
                      required:
                      - permissionsBoundary
                      type: object
                    namespaces:
                      description: The namespaces that this grant is for.
                      items:
                        maxLength: 140
                        type: string
                        x-kubernetes-validations:
                        - message: must be a name in which * stands for any text, such as team-*
                          rule: self.matches(r'^([*a-z0-9-]+)$')
                      maxItems: 64
                      type: array
                    triggers:
                      description: >-
                        Lets their functions have schedules, and says what else may trigger them. {}
                        allows schedules alone.
                      properties:
                        buckets:
                          description: The buckets whose notifications they may get, by name.
                          items:
                            maxLength: 140
                            type: string
                            x-kubernetes-validations:
                            - message: must be a name in which * stands for any text, such as shop-*
                              rule: self.matches(r'^([*A-Za-z0-9._-]+)$')
                          maxItems: 32
                          type: array
                        eventBuses:
                          description: The buses whose events they may take.
                          items:
                            properties:
                              name:
                                description: The bus's name, such as default.
                                maxLength: 140
                                type: string
                                x-kubernetes-validations:
                                - message: must be a name in which * stands for any text, such as shop-*
                                  rule: self.matches(r'^([*A-Za-z0-9/._-]+)$')
                              sources:
                                description: >-
                                  The sources that a pattern may ask for. Unless one of them is a lone *, a
                                  pattern must list its sources.
                                items:
                                  type: string
                                maxItems: 32
                                type: array
                            required:
                            - name
                            - sources
                            type: object
                          maxItems: 16
                          type: array
                        topics:
                          description: The topics that they may subscribe to, by ARN.
                          items:
                            maxLength: 400
                            type: string
                            x-kubernetes-validations:
                            - message: >-
                                must be an ARN in which * stands for any text, such as
                                arn:aws:sns:*:111122223333:shop-*
                              rule: self.matches(r'^([*]|arn:[ -~]+)$')
                          maxItems: 32
                          type: array
                      type: object
                  type: object
                maxItems: 128
                type: array
              region:
                description: "The region of objects that name none. Default: the operator's."
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be a region, such as eu-west-1
                  rule: self.matches(r'^([a-z]{2,4}(-[a-z]+)+-[0-9]+)$')
              roleArn:
                description: "The role that the operator assumes. Default: its own credentials."
                maxLength: 2048
                type: string
                x-kubernetes-validations:
                - message: must be the ARN of an IAM role, such as arn:aws:iam::111122223333:role/my-role
                  rule: >-
                    self.contains('$(') ||
                    self.matches(r'^(arn:aws[a-z-]*:iam::[0-9]{12}:role/[!-~]+)$')
            type: object
            x-kubernetes-validations:
            - message: "externalId is for assuming a role: add roleArn, or remove it"
              rule: "!has(self.externalId) || has(self.roleArn)"
          status:
            description: What AWS last confirmed.
            properties:
              accountId:
                description: The account that the credentials lead to.
                type: string
              conditions:
                description: Ready and its parts; Reconciling or Stalled while there is work or a problem.
                items:
                  description: >-
                    Condition contains details for one aspect of the current state of this API
                    Resource.
                  properties:
                    lastTransitionTime:
                      description: >-
                        lastTransitionTime is the last time the condition transitioned from one status
                        to another. This should be when the underlying condition changed. If that is not
                        known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: >-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      type: string
                    observedGeneration:
                      description: >-
                        observedGeneration represents the .metadata.generation that the condition was
                        set based upon. For instance, if .metadata.generation is currently 12, but the
                        .status.conditions[x].observedGeneration is 9, the condition is out of date with
                        respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: >-
                        reason contains a programmatic identifier indicating the reason for the
                        condition's last transition. Producers of specific condition types may define expected
                        values and meanings for this field, and whether the values are considered a
                        guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              lastHandledReconcileAt:
                description: >-
                  The last value of the annotation reconcile.fluxcd.io/requestedAt that was acted
                  on.
                type: string
              observedGeneration:
                description: The generation that this status describes; -1 before the first check.
                format: int64
                type: integer
              progressingSince:
                description: When the time began that counts towards the progress deadline, if there is one.
                format: date-time
                type: string
            type: object
            default:
              observedGeneration: -1
          metadata:
            type: object
            properties:
              name:
                type: string
                maxLength: 253
        required:
        - spec
        title: Account
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: httpapis.lambda-operator.dev
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: lambda-operator.dev
  names:
    categories:
    - lambda
    kind: HTTPAPI
    plural: httpapis
    singular: httpapi
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.url
      name: URL
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.region
      name: Region
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: An HTTP API of API Gateway, to which the functions of its namespace add routes.
        properties:
          spec:
            description: What the API should be. A setting that is left out has AWS's default.
            properties:
              accessLogSettings:
                description: A line of log for each request.
                properties:
                  destinationArn:
                    description: A log group that exists.
                    maxLength: 2048
                    type: string
                    x-kubernetes-validations:
                    - message: >-
                        must be the ARN of a log group, such as
                        arn:aws:logs:eu-west-1:111122223333:log-group:/aws/vendedlogs/shop
                      rule: >-
                        self.contains('$(') ||
                        self.matches(r'^(arn:aws[a-z-]*:logs:[a-z0-9-]+:[0-9]{12}:log-group:[A-Za-z0-9._/#-]+(:[*])?)$')
                  format:
                    description: "The line, made of $context variables. Default: JSON with the time, caller, route, status and latency."
                    maxLength: 1024
                    type: string
                    x-kubernetes-validations:
                    - message: must be one line that has $context.requestId
                      rule: self.contains('$context.requestId') && !self.contains('\n')
                required:
                - destinationArn
                type: object
              accountRef:
                description: "The AWSAccount whose credentials and grants apply. Default: the operator's own credentials."
                properties:
                  name:
                    description: The object's name.
                    maxLength: 253
                    type: string
                    x-kubernetes-validations:
                    - message: "must be the name of an object: lower-case letters, digits, '-' and '.'"
                      rule: self.matches(r'^([a-z0-9]([a-z0-9.-]*[a-z0-9])?)$')
                required:
                - name
                type: object
              adoptFrom:
                description: >-
                  Takes the API from the owner that its lambda-operator.dev/owner tag names,
                  written exactly as in the tag.
                maxLength: 256
                minLength: 1
                type: string
              adoptionPolicy:
                description: >-
                  What to do about an API of this name that has no owner. Never (the default)
                  leaves it, IfMatching takes it once nothing of it would change, IfUnowned takes and
                  overwrites it.
                enum:
                - Never
                - IfMatching
                - IfUnowned
                type: string
              apiMappings:
                description: The custom domains at which the API answers.
                items:
                  properties:
                    apiMappingKey:
                      description: "The path under which the API answers, such as v1. Default: the root."
                      maxLength: 300
                      type: string
                      x-kubernetes-validations:
                      - message: must be a path with no '/' at either end, such as v1 or shop/v1
                        rule: >-
                          self.contains('$(') ||
                          self.matches(r'^(([A-Za-z0-9$_.+!*()-]+(/[A-Za-z0-9$_.+!*()-]+)*)?)$')
                    domainName:
                      description: A regional custom domain that API Gateway has in this account.
                      maxLength: 255
                      type: string
                      x-kubernetes-validations:
                      - message: must be a host's name in lower case, such as api.shop.example
                        rule: self.contains('$(') || self.matches(r'^(([*][.])?[a-z0-9.-]+)$')
                  required:
                  - domainName
                  type: object
                maxItems: 16
                type: array
              apiName:
                description: "The API's name in AWS. Default: metadata.name. It cannot change once the API exists."
                maxLength: 128
                type: string
                x-kubernetes-validations:
                - message: must be a name of letters, digits, spaces, '.', '-' and '_'
                  rule: self.matches(r'^([A-Za-z0-9_.-]([A-Za-z0-9_. -]*[A-Za-z0-9_.-])?)$')
              authorizers:
                description: >-
                  JWT authorizers, which routes name. Those that this object never declared are
                  left alone.
                items:
                  properties:
                    identitySource:
                      description: "Where a request has its token, as a list of one. Default: $request.header.Authorization."
                      items:
                        type: string
                      maxItems: 1
                      type: array
                    jwtConfiguration:
                      description: Which tokens are good.
                      properties:
                        audience:
                          description: The token's aud or client_id must be one of these.
                          items:
                            type: string
                          maxItems: 50
                          minItems: 1
                          type: array
                        issuer:
                          description: The URL of the OpenID Connect provider, which API Gateway fetches its keys from.
                          maxLength: 2048
                          type: string
                          x-kubernetes-validations:
                          - message: must be a URL that starts with https://
                            rule: self.contains('$(') || self.matches(r'^(https://[!-~]+)$')
                      required:
                      - audience
                      - issuer
                      type: object
                    name:
                      description: The authorizer's name, in AWS and in routes.
                      maxLength: 128
                      type: string
                      x-kubernetes-validations:
                      - message: must be a name of letters, digits, '-' and '_'
                        rule: self.matches(r'^([A-Za-z0-9_-]+)$')
                  required:
                  - jwtConfiguration
                  - name
                  type: object
                maxItems: 10
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              corsConfiguration:
                description: Cross-origin requests. With it, the API answers preflight requests itself.
                properties:
                  allowCredentials:
                    description: Allow cookies and other credentials.
                    type: boolean
                  allowHeaders:
                    description: Headers that requests may have.
                    items:
                      type: string
                    maxItems: 100
                    type: array
                  allowMethods:
                    description: Methods that requests may have, or *.
                    items:
                      type: string
                    maxItems: 8
                    type: array
                  allowOrigins:
                    description: Origins that may call, or *.
                    items:
                      type: string
                    maxItems: 100
                    type: array
                  exposeHeaders:
                    description: Headers of the response that scripts may read.
                    items:
                      type: string
                    maxItems: 100
                    type: array
                  maxAge:
                    description: The seconds for which browsers may keep the answer to a preflight request.
                    format: int32
                    maximum: 86400.0
                    minimum: -1.0
                    type: integer
                type: object
                x-kubernetes-validations:
                - message: "allowCredentials cannot go with the origin *: name the origins"
                  rule: "!has(self.allowCredentials) || !self.allowCredentials || !has(self.allowOrigins) || !('*' in self.allowOrigins)"
              defaultRouteSettings:
                description: Throttling and metrics, for each route.
                properties:
                  detailedMetricsEnabled:
                    description: Sends CloudWatch the metrics of each route.
                    type: boolean
                  throttlingBurstLimit:
                    description: "The most requests at once. 0 refuses all. Default: 5000."
                    format: int32
                    minimum: 0.0
                    type: integer
                  throttlingRateLimit:
                    description: "The most requests a second. 0 refuses all. Default: 10000."
                    format: double
                    minimum: 0.0
                    type: number
                type: object
              deletionPolicy:
                description: "Whether deleting this object deletes the API. Default: the operator's --default-deletion-policy."
                enum:
                - Delete
                - Retain
                type: string
              description:
                description: A description of the API.
                maxLength: 1024
                type: string
              disableExecuteApiEndpoint:
                description: Turns status.url off, so that callers come through apiMappings alone.
                type: boolean
              ignoreChanges:
                description: >-
                  Fields that are set at creation and then left to someone else, such as
                  defaultRouteSettings or tags[team].
                items:
                  maxLength: 300
                  type: string
                  x-kubernetes-validations:
                  - message: >-
                      must be a setting of the API, such as defaultRouteSettings, or an entry such as
                      tags[team]
                    rule: >-
                      self.matches(r'^(description|corsConfiguration|disableExecuteApiEndpoint|accessLogSettings|defaultRouteSettings|(authorizers|apiMappings|tags)(\[[^]]+\])?)$')
                maxItems: 64
                type: array
              interval:
                description: "The time between full checks. Default: the operator's --resync-interval."
                maxLength: 24
                type: string
                x-kubernetes-validations:
                - message: >-
                    must be a duration above zero in h, m and s, of up to 5 digits each, such as
                    30s or 1h30m
                  rule: self.matches(r'^(([0-9]{1,5}[hms])*[1-9][0-9]{0,4}[hms](0[ms])*)$')
              managementPolicy:
                description: Manage (the default), or Observe to report differences and write nothing.
                enum:
                - Manage
                - Observe
                type: string
              outputs:
                description: Values for other objects.
                properties:
                  configMapName:
                    description: >-
                      A ConfigMap to create and keep, with a function's ARN, version and URLs, or an
                      API's id and URL.
                    maxLength: 253
                    type: string
                    x-kubernetes-validations:
                    - message: "must be the name of an object: lower-case letters, digits, '-' and '.'"
                      rule: self.matches(r'^([a-z0-9]([a-z0-9.-]*[a-z0-9])?)$')
                required:
                - configMapName
                type: object
              progressDeadline:
                description: "How long the object may be unready before it is Stalled with ProgressDeadlineExceeded. Default: the operator's --default-progress-deadline."
                maxLength: 24
                type: string
                x-kubernetes-validations:
                - message: >-
                    must be a duration above zero in h, m and s, of up to 5 digits each, such as
                    30s or 1h30m
                  rule: self.matches(r'^(([0-9]{1,5}[hms])*[1-9][0-9]{0,4}[hms](0[ms])*)$')
              references:
                description: Values from other objects in this namespace, as in a LambdaFunction.
                items:
                  properties:
                    default:
                      description: >-
                        A text or a list to use while the kind, the object or the field is absent.
                        Without one, it is waited for.
                      x-kubernetes-preserve-unknown-fields: true
                    name:
                      description: What follows `refs.` in `$(refs.NAME)`.
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: must be a name of letters, digits, '-' and '_', such as QUEUE
                        rule: self.matches(r'^([A-Za-z_][A-Za-z0-9_-]*)$')
                    objectRef:
                      description: The field that holds the value.
                      properties:
                        apiVersion:
                          description: The object's API version.
                          maxLength: 320
                          type: string
                          x-kubernetes-validations:
                          - message: must be an API version, such as v1 or sqs.services.k8s.aws/v1alpha1
                            rule: self.matches(r'^(([a-z0-9.-]+/)?[a-z0-9]+)$')
                        fieldPath:
                          description: >-
                            The way to the field, such as status.ackResourceMetadata.arn, status.subnets[0]
                            or data[queue.arn].
                          maxLength: 512
                          type: string
                          x-kubernetes-validations:
                          - message: >-
                              must be a path such as status.atProvider.arn, status.subnets[0] or
                              data[queue.arn]
                            rule: self.matches(r'^([^\].\[]+([.][^\].\[]+|\[[^]]+\])*)$')
                        kind:
                          description: >-
                            The object's kind. One that is cluster-scoped must be in the operator's
                            --cluster-references.
                          maxLength: 63
                          type: string
                          x-kubernetes-validations:
                          - message: must be a kind, such as Queue
                            rule: self.matches(r'^([A-Z][A-Za-z0-9]*)$')
                        name:
                          description: The object's name, in this namespace unless its kind is cluster-scoped.
                          maxLength: 253
                          type: string
                          x-kubernetes-validations:
                          - message: "must be the name of an object: lower-case letters, digits, '-' and '.'"
                            rule: self.matches(r'^([a-z0-9]([a-z0-9.-]*[a-z0-9])?)$')
                      required:
                      - apiVersion
                      - fieldPath
                      - kind
                      - name
                      type: object
                      x-kubernetes-validations:
                      - message: "a reference cannot read a Secret, as its value may show in status: use env with secretKeyRef"
                        rule: self.kind != 'Secret' || self.apiVersion != 'v1'
                  required:
                  - name
                  - objectRef
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              region:
                description: "The API's region. Default: the account's, or the operator's. It cannot change once the API exists."
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be a region, such as eu-west-1
                  rule: self.matches(r'^([a-z]{2,4}(-[a-z]+)+-[0-9]+)$')
              suspend:
                description: Makes no AWS call for this object while true. Deleting the API waits, too.
                type: boolean
              tags:
                additionalProperties:
                  maxLength: 256
                  type: string
                  x-kubernetes-validations:
                  - message: "must be made of letters, digits, spaces or _ . : / = + - @"
                    rule: self.contains('$(') || self.matches(r'^([\pL\pZ\pN_.:/=+@-]*)$')
                description: Tags. Those that this object never declared are left alone.
                maxProperties: 49
                type: object
                x-kubernetes-validations:
                - message: "each tag key must be 1 to 128 letters, digits, spaces or _ . : / = + - @"
                  rule: self.all(key, size(key) <= 128 && key.matches(r'^[\pL\pZ\pN_.:/=+@-]+$'))
                - message: "keys that start with aws: or lambda-operator.dev/ are reserved: choose another"
                  rule: self.all(key, !key.matches('^((?i)aws:|lambda-operator[.]dev/)'))
            type: object
          status:
            description: What AWS last confirmed.
            properties:
              apiId:
                description: The API's id.
                type: string
              authorizerIds:
                additionalProperties:
                  type: string
                description: The id of each declared authorizer that exists, by its name.
                type: object
              conditions:
                description: Ready and its parts; Reconciling or Stalled while there is work or a problem.
                items:
                  description: >-
                    Condition contains details for one aspect of the current state of this API
                    Resource.
                  properties:
                    lastTransitionTime:
                      description: >-
                        lastTransitionTime is the last time the condition transitioned from one status
                        to another. This should be when the underlying condition changed. If that is not
                        known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: >-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      type: string
                    observedGeneration:
                      description: >-
                        observedGeneration represents the .metadata.generation that the condition was
                        set based upon. For instance, if .metadata.generation is currently 12, but the
                        .status.conditions[x].observedGeneration is 9, the condition is out of date with
                        respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: >-
                        reason contains a programmatic identifier indicating the reason for the
                        condition's last transition. Producers of specific condition types may define expected
                        values and meanings for this field, and whether the values are considered a
                        guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              inventory:
                description: >-
                  What the operator manages or has set out to change. It records intent, and is
                  never evidence of success.
                properties:
                  changed:
                    description: >-
                      The fields that updates have changed since the last release, if none is
                      published.
                    items:
                      type: string
                    type: array
                  claims:
                    description: What this object manages besides code and configuration, and so may remove.
                    items:
                      properties:
                        id:
                          description: What AWS knows it by, where the path does not say.
                          type: string
                        path:
                          description: What is claimed, spelled as in ignoreChanges.
                          type: string
                      type: object
                    type: array
                  creatingSince:
                    description: When its creation was asked for, until AWS shows it working.
                    format: date-time
                    type: string
                  credentials:
                    description: "The credentials with which it was last reached: `AWSAccount/<name>`, or `operator`."
                    type: string
                  handled:
                    description: The last requests to promote, abort, retry and roll back that were acted on.
                    properties:
                      abort:
                        description: lambda-operator.dev/abort
                        type: string
                      promote:
                        description: lambda-operator.dev/promote
                        type: string
                      retry:
                        description: lambda-operator.dev/retry
                        type: string
                      rollback:
                        description: lambda-operator.dev/rollback
                        type: string
                    type: object
                  hashed:
                    description: The S3 object that was last downloaded and hashed.
                    properties:
                      object:
                        description: The object, with its version and ETag.
                        type: string
                      sha256:
                        description: Its SHA-256, in base64.
                        type: string
                    type: object
                  ignored:
                    description: For each of those that applied to nothing, why.
                    properties:
                      abort:
                        description: lambda-operator.dev/abort
                        type: string
                      promote:
                        description: lambda-operator.dev/promote
                        type: string
                      retry:
                        description: lambda-operator.dev/retry
                        type: string
                      rollback:
                        description: lambda-operator.dev/rollback
                        type: string
                    type: object
                  keptVersions:
                    description: The versions beyond the history limit that AWS has refused to delete.
                    items:
                      properties:
                        message:
                          description: AWS's refusal.
                          type: string
                        version:
                          description: The version's number.
                          type: string
                      type: object
                    type: array
                  location:
                    description: Where it is in AWS.
                    properties:
                      accountId:
                        description: The AWS account.
                        type: string
                      name:
                        description: The name in AWS.
                        maxLength: 256
                        type: string
                      region:
                        description: The region.
                        maxLength: 64
                        type: string
                    type: object
                  mayLackClaims:
                    description: The function may have triggers in other services whose claims were lost.
                    type: boolean
                  outputs:
                    description: The ConfigMap that holds the outputs.
                    type: string
                  paused:
                    description: The function had the tag lambda-operator.dev/paused when it was last read.
                    type: boolean
                  roles:
                    description: The managed roles that this object has made, or is about to make.
                    items:
                      properties:
                        arn:
                          description: The role's ARN.
                          type: string
                        changedAt:
                          description: When it was last written to.
                          format: date-time
                          type: string
                        deleteAfter:
                          description: When it may be deleted, now that its function is gone.
                          format: date-time
                          type: string
                        hasMore:
                          description: It still had rights then that the spec no longer needs.
                          type: boolean
                        networkUntil:
                          description: Until when it keeps the rights with which Lambda deletes network interfaces.
                          format: date-time
                          type: string
                        policies:
                          description: The managed policies that this object has attached to it.
                          items:
                            type: string
                          type: array
                        removed:
                          description: That write was its deletion.
                          type: boolean
                        rights:
                          description: A hash of the rights that it had then.
                          type: string
                        satisfies:
                          description: A hash of what was asked of it, while IAM has last shown it to have all of that.
                          type: string
                        written:
                          description: >-
                            A hash of what that write has left, from when IAM has accepted it until it
                            shows it.
                          type: string
                      type: object
                    type: array
                  rollouts:
                    description: The rollouts that are under way, or were rejected.
                    items:
                      description: The state of one rollout. It is stored data, like the rest of the status.
                      properties:
                        alias:
                          description: The alias.
                          type: string
                        aliasRevision:
                          description: >-
                            The alias's RevisionId as it was last read, with which one write can take the
                            share away.
                          type: string
                        backTo:
                          description: >-
                            The earlier version that the alias goes back to, for a rollback or on the way
                            to a revert.
                          type: string
                        began:
                          description: >-
                            When it reached the first step. An alarm that has rung since then rejects the
                            version.
                          format: date-time
                          type: string
                        envSources:
                          description: A hash of where the spec takes each variable from. It covers no value.
                          type: string
                        rejected:
                          description: Why the version was rejected.
                          type: string
                        rejectedAt:
                          description: >-
                            The generation and code that it was rejected at, by which it is known if it is
                            deleted.
                          type: string
                        rejectedBy:
                          description: What rejected it, as the label cause of lambda_operator_rollbacks_total.
                          type: string
                        retried:
                          description: It began with a retry, so older metrics of the version are not its own.
                          type: boolean
                        rolledBackFor:
                          description: >-
                            A hash of the value of lambda-operator.dev/rollback that this alias has acted
                            on.
                          type: string
                        since:
                          description: When AWS first showed that step's share.
                          format: date-time
                          type: string
                        step:
                          description: >-
                            The step that it is at, from 1. 0 is before the first; beyond the last, it gets
                            all traffic.
                          format: int32
                          type: integer
                        tested:
                          description: The smoke test has passed.
                          type: boolean
                        unwatched:
                          description: The time of this step in which the alarms or metrics could not be read.
                          properties:
                            seconds:
                              description: The length of the spells that are over. The step's pause ends that much later.
                              format: int64
                              type: integer
                            since:
                              description: When the present spell began.
                              format: date-time
                              type: string
                          type: object
                        version:
                          description: The new version.
                          type: string
                      type: object
                    type: array
                  unconfirmed:
                    description: >-
                      Fields that a failed update carried. AWS may show values for them that do not
                      run.
                    items:
                      type: string
                    type: array
                  unowned:
                    description: Its owner tag did not name this object when it was last read.
                    type: boolean
                  update:
                    description: The update whose outcome has not been seen.
                    properties:
                      afterRevision:
                        description: >-
                          The function's RevisionId before the update. While AWS shows it, the update has
                          not arrived.
                        type: string
                      fields:
                        description: The fields that the update carries.
                        items:
                          type: string
                        type: array
                    type: object
                type: object
              lastHandledReconcileAt:
                description: >-
                  The last value of the annotation reconcile.fluxcd.io/requestedAt that was acted
                  on.
                type: string
              observedGeneration:
                description: The generation that this status describes; -1 before the first check.
                format: int64
                type: integer
              pendingChanges:
                description: The fields that still differ from AWS, spelled as in ignoreChanges.
                items:
                  type: string
                type: array
              progressingSince:
                description: When the time began that counts towards the progress deadline, if there is one.
                format: date-time
                type: string
              region:
                description: The API's region.
                type: string
              url:
                description: The address at which it answers.
                type: string
              warnings:
                description: What is worth knowing though it does not make the API unready.
                items:
                  type: string
                type: array
            type: object
            default:
              observedGeneration: -1
          metadata:
            type: object
            properties:
              name:
                type: string
                maxLength: 253
        required:
        - spec
        title: HttpApi
        type: object
        x-kubernetes-validations:
        - rule: has(self.spec.apiName) || size(self.metadata.name) <= 128
          message: "metadata.name is over 128 characters, so it cannot be the name in AWS: write spec.apiName"
        - rule: "!(has(oldSelf.status) && has(oldSelf.status.inventory) && has(oldSelf.status.inventory.location) && has(oldSelf.status.apiId)) || (has(self.spec.apiName) ? self.spec.apiName : self.metadata.name) == (has(oldSelf.spec.apiName) ? oldSelf.spec.apiName : oldSelf.metadata.name) || (has(self.spec.apiName) ? self.spec.apiName : self.metadata.name) == oldSelf.status.inventory.location.name"
          message: "apiName cannot change, as the operator cannot rename: create a second object with the new name, then delete this one"
        - rule: "!(has(oldSelf.status) && has(oldSelf.status.inventory) && has(oldSelf.status.inventory.location) && has(oldSelf.status.apiId)) || !has(self.spec.region) || self.spec.region == oldSelf.status.inventory.location.region || (has(oldSelf.spec.region) && self.spec.region == oldSelf.spec.region)"
          message: "region cannot change, as the operator cannot move things: create a second object in the new region, then delete this one"
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: lambdafunctions.lambda-operator.dev
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: lambda-operator.dev
  names:
    categories:
    - lambda
    kind: LambdaFunction
    plural: lambdafunctions
    shortNames:
    - lfn
    singular: lambdafunction
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.shortDigest
      name: Code
      type: string
    - jsonPath: .status.version
      name: Version
      type: string
    - jsonPath: .status.serving
      name: Serving
      type: string
    - jsonPath: .status.rollout
      name: Rollout
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.region
      name: Region
      priority: 1
      type: string
    - jsonPath: .status.servingUrl
      name: URL
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: An AWS Lambda function, with its aliases, URL, permissions and triggers.
        properties:
          spec:
            description: What the function should be. A setting that is left out has AWS's default.
            properties:
              acceleratorConfig:
                description: An accelerator, on Managed Instances. It cannot be removed.
                properties:
                  acceleratorMemorySize:
                    description: The least memory of each accelerator, in GB.
                    format: int32
                    minimum: 1.0
                    type: integer
                required:
                - acceleratorMemorySize
                type: object
              accountRef:
                description: "The AWSAccount whose credentials and grants apply. Default: the operator's own credentials."
                properties:
                  name:
                    description: The object's name.
                    maxLength: 253
                    type: string
                    x-kubernetes-validations:
                    - message: "must be the name of an object: lower-case letters, digits, '-' and '.'"
                      rule: self.matches(r'^([a-z0-9]([a-z0-9.-]*[a-z0-9])?)$')
                required:
                - name
                type: object
              adoptFrom:
                description: >-
                  Takes the function from the owner that its lambda-operator.dev/owner tag names,
                  written exactly as in the tag.
                maxLength: 256
                minLength: 1
                type: string
              adoptionPolicy:
                description: >-
                  What to do about a function that exists and has no owner. Never (the default)
                  leaves it, IfMatching takes it once nothing of it would change, IfUnowned takes
                  and overwrites it.
                enum:
                - Never
                - IfMatching
                - IfUnowned
                type: string
              aliases:
                description: Aliases. Those that this object never declared are left alone.
                items:
                  description: The unqualified function and each alias can have the same attachments.
                  properties:
                    description:
                      description: A description of the alias.
                      maxLength: 256
                      type: string
                    eventInvokeConfig:
                      description: Retries and destinations of asynchronous invocations.
                      properties:
                        destinationConfig:
                          description: Where records of invocations go.
                          properties:
                            onFailure:
                              description: For invocations that failed for the last time.
                              properties:
                                destination:
                                  description: An ARN; for a Kafka source also kafka:// and a topic.
                                  maxLength: 350
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be an ARN, or for a Kafka source kafka:// and a topic
                                    rule: self.contains('$(') || self.matches(r'^((arn:|kafka://).+)$')
                              required:
                              - destination
                              type: object
                            onSuccess:
                              description: For invocations that succeeded.
                              properties:
                                destination:
                                  description: An ARN; for a Kafka source also kafka:// and a topic.
                                  maxLength: 350
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be an ARN, or for a Kafka source kafka:// and a topic
                                    rule: self.contains('$(') || self.matches(r'^((arn:|kafka://).+)$')
                              required:
                              - destination
                              type: object
                          type: object
                        maximumEventAgeInSeconds:
                          description: "Default: 21600."
                          format: int32
                          maximum: 21600.0
                          minimum: 60.0
                          type: integer
                        maximumRetryAttempts:
                          description: "Default: 2."
                          format: int32
                          maximum: 2.0
                          minimum: 0.0
                          type: integer
                      type: object
                      x-kubernetes-validations:
                      - message: write at least one setting, or leave eventInvokeConfig out
                        rule: >-
                          has(self.maximumRetryAttempts) || has(self.maximumEventAgeInSeconds) ||
                          (has(self.destinationConfig) && (has(self.destinationConfig.onSuccess) ||
                          has(self.destinationConfig.onFailure)))
                    eventRules:
                      description: Rules of EventBridge, for events on a bus or for a schedule in UTC.
                      items:
                        properties:
                          deadLetterConfig:
                            description: Where the event goes after the last try.
                            properties:
                              arn:
                                description: A standard SQS queue in the function's region.
                                maxLength: 160
                                type: string
                                x-kubernetes-validations:
                                - message: >-
                                    must be the ARN of a standard queue, such as
                                    arn:aws:sqs:eu-west-1:111122223333:failed
                                  rule: >-
                                    self.contains('$(') ||
                                    self.matches(r'^(arn:aws[a-z-]*:sqs:[a-z0-9-]+:[0-9]{12}:[A-Za-z0-9_-]+)$')
                            required:
                            - arn
                            type: object
                          description:
                            description: A description of the rule. The operator's mark is put after it.
                            maxLength: 480
                            type: string
                          enabled:
                            description: "Default: true."
                            type: boolean
                          eventBusName:
                            description: "The name or ARN of a bus in the function's account and region. Default: default."
                            maxLength: 400
                            type: string
                            x-kubernetes-validations:
                            - message: must be the name or the ARN of a bus
                              rule: self.contains('$(') || self.matches(r'^([A-Za-z0-9:/._-]+)$')
                          eventPattern:
                            description: "The events to take, as an object such as {source: [shop.billing]}."
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          input:
                            description: JSON text that the function gets in place of the event.
                            maxLength: 8192
                            type: string
                          inputPath:
                            description: The part of the event that the function gets, such as $.detail.
                            maxLength: 256
                            type: string
                          inputTransformer:
                            description: Makes what the function gets from parts of the event.
                            properties:
                              inputPathsMap:
                                additionalProperties:
                                  type: string
                                description: "Names for parts of the event, such as {id: $.detail.id}."
                                maxProperties: 100
                                type: object
                              inputTemplate:
                                description: The text that the function gets, with those names in angle brackets.
                                maxLength: 8192
                                minLength: 1
                                type: string
                            required:
                            - inputTemplate
                            type: object
                          name:
                            description: Names this entry in status and ignoreChanges.
                            maxLength: 63
                            type: string
                            x-kubernetes-validations:
                            - message: must be a name of letters, digits, '-' and '_'
                              rule: self.matches(r'^([A-Za-z0-9_-]+)$')
                          retryPolicy:
                            description: How an invocation that Lambda refuses is tried again.
                            properties:
                              maximumEventAgeInSeconds:
                                description: "For how long an event is tried. Default: 86400."
                                format: int32
                                maximum: 86400.0
                                minimum: 60.0
                                type: integer
                              maximumRetryAttempts:
                                description: "How often it is tried again. Default: 185."
                                format: int32
                                maximum: 185.0
                                minimum: 0.0
                                type: integer
                            type: object
                          ruleName:
                            description: "The rule's name in AWS. Default: lfn-, the function's name, this entry's, and a hash."
                            maxLength: 64
                            type: string
                            x-kubernetes-validations:
                            - message: must be a name of letters, digits, '.', '-' and '_'
                              rule: self.matches(r'^([A-Za-z0-9._-]+)$')
                          scheduleExpression:
                            description: >-
                              In place of a pattern, a cron or rate expression in UTC. It needs the default
                              bus.
                            maxLength: 256
                            type: string
                            x-kubernetes-validations:
                            - message: "must be rate(5 minutes) or the like, or cron(…) with six fields: minute, hour, day of month, month, day of week and year, with ? for one of the days; Unix's 0 3 * * * is cron(0 3 * * ? *), and its weekdays 1-5 are MON-FRI"
                              rule: >-
                                self.contains('$(') || self.matches(r'^(cron\(([^ ]+ ){5}[^
                                ]+\)|(rate|at)\(.+\))$')
                        required:
                        - name
                        type: object
                        x-kubernetes-validations:
                        - message: "write exactly one of: eventPattern, scheduleExpression"
                          rule: "(has(self.eventPattern) ? 1 : 0) + (has(self.scheduleExpression) ? 1 : 0) == 1"
                        - message: write only one of input, inputPath and inputTransformer
                          rule: "[has(self.input), has(self.inputPath), has(self.inputTransformer)].filter(x, x).size() < 2"
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                    eventSources:
                      description: Queues and streams that Lambda polls.
                      items:
                        properties:
                          amazonManagedKafkaEventSourceConfig:
                            description: Settings for MSK.
                            properties:
                              consumerGroupId:
                                description: "Default: one that AWS makes. Fixed at creation."
                                type: string
                              consumptionMode:
                                description: "For self-managed Kafka only. Default: Stream. Fixed at creation."
                                enum:
                                - Stream
                                - Queue
                                type: string
                              schemaRegistryConfig:
                                description: A schema registry with which to validate and decode records.
                                properties:
                                  accessConfigs:
                                    description: Secrets with which to reach the registry.
                                    items:
                                      properties:
                                        type:
                                          description: Such as SASL_SCRAM_512_AUTH, BASIC_AUTH or VPC_SUBNET.
                                          type: string
                                        uri:
                                          description: The secret's ARN, or what else the type takes.
                                          type: string
                                      required:
                                      - type
                                      type: object
                                    type: array
                                  eventRecordFormat:
                                    description: The form in which the function gets records.
                                    enum:
                                    - JSON
                                    - SOURCE
                                    type: string
                                  schemaRegistryUri:
                                    description: A Glue registry's ARN, or a Confluent registry's URL.
                                    type: string
                                  schemaValidationConfigs:
                                    description: The parts of a record to validate.
                                    items:
                                      properties:
                                        attribute:
                                          description: Which part.
                                          enum:
                                          - KEY
                                          - VALUE
                                          type: string
                                      required:
                                      - attribute
                                      type: object
                                    type: array
                                required:
                                - eventRecordFormat
                                - schemaRegistryUri
                                type: object
                            type: object
                          batchSize:
                            description: "The most records in one invocation. Default: 10 for SQS, otherwise 100."
                            format: int32
                            maximum: 10000.0
                            minimum: 1.0
                            type: integer
                          bisectBatchOnFunctionError:
                            description: Split a batch that failed, and try the halves.
                            type: boolean
                          destinationConfig:
                            description: Where discarded records of a stream or topic go.
                            properties:
                              onFailure:
                                description: A queue, topic or bucket.
                                properties:
                                  destination:
                                    description: An ARN; for a Kafka source also kafka:// and a topic.
                                    maxLength: 350
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be an ARN, or for a Kafka source kafka:// and a topic
                                      rule: self.contains('$(') || self.matches(r'^((arn:|kafka://).+)$')
                                required:
                                - destination
                                type: object
                            type: object
                          documentDbEventSourceConfig:
                            description: Settings for DocumentDB.
                            properties:
                              collectionName:
                                description: "Default: all collections. Another one is another source."
                                type: string
                              databaseName:
                                description: The database to follow. Another one is another source.
                                type: string
                              fullDocument:
                                description: "UpdateLookup sends the whole document with each change. Default: Default."
                                enum:
                                - Default
                                - UpdateLookup
                                type: string
                            required:
                            - databaseName
                            type: object
                          enabled:
                            description: "False pauses the polling. Default: true."
                            type: boolean
                          eventSourceArn:
                            description: The queue, stream, cluster or broker. Fixed at creation.
                            maxLength: 2048
                            type: string
                            x-kubernetes-validations:
                            - message: >-
                                must be the ARN of a queue, stream, cluster or broker, such as
                                arn:aws:sqs:eu-west-1:111122223333:orders
                              rule: >-
                                self.contains('$(') ||
                                self.matches(r'^(arn:aws[a-z-]*:(sqs|kinesis|dynamodb|kafka|mq|rds):.+)$')
                          filterCriteria:
                            description: Which records reach the function.
                            properties:
                              filters:
                                description: A record passes if it matches any of them.
                                items:
                                  properties:
                                    pattern:
                                      description: An event pattern, as JSON text.
                                      maxLength: 4096
                                      minLength: 2
                                      type: string
                                  required:
                                  - pattern
                                  type: object
                                maxItems: 10
                                type: array
                            type: object
                          functionResponseTypes:
                            description: ReportBatchItemFailures lets the function fail part of a batch.
                            items:
                              type: string
                            maxItems: 1
                            type: array
                          kmsKeyArn:
                            description: The KMS key that encrypts the filters.
                            maxLength: 2048
                            type: string
                            x-kubernetes-validations:
                            - message: >-
                                must be the ARN of a KMS key (not of an alias), such as
                                arn:aws:kms:eu-west-1:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab
                              rule: >-
                                self.contains('$(') ||
                                self.matches(r'^(arn:aws[a-z-]*:kms:[a-z0-9-]+:[0-9]{12}:key/.+)$')
                          loggingConfig:
                            description: The logs of a Kafka poller.
                            properties:
                              systemLogLevel:
                                description: The least level to keep.
                                enum:
                                - DEBUG
                                - INFO
                                - WARN
                                type: string
                            type: object
                          maximumBatchingWindowInSeconds:
                            description: "How long to gather records. Default: 0; for Kafka, MQ and DocumentDB 500 ms, which cannot be had back once this was set."
                            format: int32
                            maximum: 300.0
                            minimum: 0.0
                            type: integer
                          maximumRecordAgeInSeconds:
                            description: "Older records of a stream or topic are discarded. Default: -1, for none."
                            format: int32
                            maximum: 604800.0
                            minimum: -1.0
                            type: integer
                          maximumRetryAttempts:
                            description: "Records of a stream or topic are discarded after this many retries. Default: -1, for never."
                            format: int32
                            maximum: 10000.0
                            minimum: -1.0
                            type: integer
                          metricsConfig:
                            description: The metrics to publish.
                            properties:
                              metrics:
                                description: EventCount; for Kafka also ErrorCount and KafkaMetrics.
                                items:
                                  type: string
                                maxItems: 3
                                type: array
                            type: object
                          name:
                            description: Names this entry in status and ignoreChanges; AWS does not see it.
                            maxLength: 63
                            type: string
                            x-kubernetes-validations:
                            - message: must be a name of letters, digits, '-' and '_'
                              rule: self.matches(r'^([A-Za-z0-9_-]+)$')
                          parallelizationFactor:
                            description: "Batches at once from each shard of a stream. Default: 1."
                            format: int32
                            maximum: 10.0
                            minimum: 1.0
                            type: integer
                          provisionedPollerConfig:
                            description: Provisioned mode, for SQS and Kafka.
                            properties:
                              maximumPollers:
                                description: "Default: 200."
                                format: int32
                                maximum: 10000.0
                                minimum: 1.0
                                type: integer
                              minimumPollers:
                                description: "Default: 2 for SQS, 1 for Kafka."
                                format: int32
                                maximum: 200.0
                                minimum: 1.0
                                type: integer
                              pollerGroupName:
                                description: Kafka mappings with one name share their pollers.
                                maxLength: 128
                                minLength: 1
                                type: string
                            type: object
                          queues:
                            description: The MQ queue, as a list of one. Fixed at creation.
                            items:
                              type: string
                            maxItems: 1
                            type: array
                          scalingConfig:
                            description: A cap on the concurrency of an SQS source.
                            properties:
                              maximumConcurrency:
                                description: The most invocations at once.
                                format: int32
                                maximum: 1000.0
                                minimum: 2.0
                                type: integer
                            type: object
                          selfManagedEventSource:
                            description: A Kafka cluster outside MSK. Fixed at creation.
                            properties:
                              endpoints:
                                description: Where the cluster is.
                                properties:
                                  kafkaBootstrapServers:
                                    description: Brokers, each as host:port.
                                    items:
                                      type: string
                                    maxItems: 10
                                    minItems: 1
                                    type: array
                                required:
                                - kafkaBootstrapServers
                                type: object
                            required:
                            - endpoints
                            type: object
                          selfManagedKafkaEventSourceConfig:
                            description: Settings for self-managed Kafka.
                            properties:
                              consumerGroupId:
                                description: "Default: one that AWS makes. Fixed at creation."
                                type: string
                              consumptionMode:
                                description: "For self-managed Kafka only. Default: Stream. Fixed at creation."
                                enum:
                                - Stream
                                - Queue
                                type: string
                              schemaRegistryConfig:
                                description: A schema registry with which to validate and decode records.
                                properties:
                                  accessConfigs:
                                    description: Secrets with which to reach the registry.
                                    items:
                                      properties:
                                        type:
                                          description: Such as SASL_SCRAM_512_AUTH, BASIC_AUTH or VPC_SUBNET.
                                          type: string
                                        uri:
                                          description: The secret's ARN, or what else the type takes.
                                          type: string
                                      required:
                                      - type
                                      type: object
                                    type: array
                                  eventRecordFormat:
                                    description: The form in which the function gets records.
                                    enum:
                                    - JSON
                                    - SOURCE
                                    type: string
                                  schemaRegistryUri:
                                    description: A Glue registry's ARN, or a Confluent registry's URL.
                                    type: string
                                  schemaValidationConfigs:
                                    description: The parts of a record to validate.
                                    items:
                                      properties:
                                        attribute:
                                          description: Which part.
                                          enum:
                                          - KEY
                                          - VALUE
                                          type: string
                                      required:
                                      - attribute
                                      type: object
                                    type: array
                                required:
                                - eventRecordFormat
                                - schemaRegistryUri
                                type: object
                            type: object
                          sourceAccessConfigurations:
                            description: >-
                              Secrets, subnets and groups with which to reach the source. VIRTUAL_HOST is
                              fixed at creation.
                            items:
                              properties:
                                type:
                                  description: Such as SASL_SCRAM_512_AUTH, BASIC_AUTH or VPC_SUBNET.
                                  type: string
                                uri:
                                  description: The secret's ARN, or what else the type takes.
                                  type: string
                              required:
                              - type
                              type: object
                            maxItems: 23
                            type: array
                          startingPosition:
                            description: Where a new mapping starts to read. Fixed at creation.
                            enum:
                            - LATEST
                            - TRIM_HORIZON
                            - AT_TIMESTAMP
                            type: string
                          startingPositionTimestamp:
                            description: The time for AT_TIMESTAMP, such as 2026-01-31T12:00:00Z. Fixed at creation.
                            format: date-time
                            type: string
                          tags:
                            additionalProperties:
                              type: string
                            description: Tags of the mapping. Those that this object never declared are left alone.
                            maxProperties: 49
                            type: object
                          topics:
                            description: The Kafka topic, as a list of one. Fixed at creation.
                            items:
                              type: string
                            maxItems: 1
                            type: array
                          tumblingWindowInSeconds:
                            description: "The length of a stream's processing window. Default: 0, for none."
                            format: int32
                            maximum: 900.0
                            minimum: 0.0
                            type: integer
                        required:
                        - name
                        type: object
                        x-kubernetes-validations:
                        - message: "write exactly one of: eventSourceArn, selfManagedEventSource"
                          rule: "(has(self.eventSourceArn) ? 1 : 0) + (has(self.selfManagedEventSource) ? 1 : 0) == 1"
                        - message: "a stream needs startingPosition: LATEST or TRIM_HORIZON"
                          rule: >-
                            has(self.startingPosition) || !has(self.eventSourceArn) ||
                            !self.eventSourceArn.matches('^arn:[a-z-]+:(kinesis|dynamodb):')
                        - message: "write startingPositionTimestamp with startingPosition: AT_TIMESTAMP, and only with it"
                          rule: >-
                            has(self.startingPositionTimestamp) == (has(self.startingPosition) &&
                            self.startingPosition == 'AT_TIMESTAMP')
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                    httpRoutes:
                      description: Routes of HTTP APIs.
                      items:
                        properties:
                          api:
                            description: The API, in the function's account and region.
                            properties:
                              id:
                                description: The id of an HTTP API that someone else manages.
                                maxLength: 80
                                type: string
                                x-kubernetes-validations:
                                - message: must be an API's id, such as a1b2c3d4e5
                                  rule: self.contains('$(') || self.matches(r'^([a-z0-9]+)$')
                              name:
                                description: An HTTPAPI in this namespace.
                                maxLength: 253
                                type: string
                                x-kubernetes-validations:
                                - message: "must be the name of an object: lower-case letters, digits, '-' and '.'"
                                  rule: self.matches(r'^([a-z0-9]([a-z0-9.-]*[a-z0-9])?)$')
                            type: object
                            x-kubernetes-validations:
                            - message: "write exactly one of: name, id"
                              rule: "(has(self.name) ? 1 : 0) + (has(self.id) ? 1 : 0) == 1"
                          authorizationScopes:
                            description: The token must have one of these scopes.
                            items:
                              type: string
                            maxItems: 32
                            type: array
                          authorizationType:
                            description: Who may call. It is required, and NONE makes the route public.
                            enum:
                            - AWS_IAM
                            - CUSTOM
                            - JWT
                            - NONE
                            type: string
                          authorizer:
                            description: The name of one of the HTTPAPI's authorizers.
                            maxLength: 128
                            minLength: 1
                            type: string
                          authorizerId:
                            description: The id of an authorizer that the API has.
                            maxLength: 80
                            minLength: 1
                            type: string
                          name:
                            description: Names this entry in status and ignoreChanges; AWS does not see it.
                            maxLength: 63
                            type: string
                            x-kubernetes-validations:
                            - message: must be a name of letters, digits, '-' and '_'
                              rule: self.matches(r'^([A-Za-z0-9_-]+)$')
                          payloadFormatVersion:
                            description: "The shape of the event, in quotes. \"1.0\" is that of a REST API. Default: \"2.0\"."
                            enum:
                            - "1.0"
                            - "2.0"
                            type: string
                          routeKey:
                            description: A method and a path, such as GET /orders/{id} or ANY /{proxy+}, or $default.
                            maxLength: 256
                            type: string
                            x-kubernetes-validations:
                            - message: >-
                                must be a method in capitals, a space and a path in ASCII, such as GET
                                /orders/{id} or ANY /{proxy+}; or $default
                              rule: >-
                                self.contains('$(') ||
                                self.matches(r'^([$]default|(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|ANY) /[!-~]*)$')
                          timeoutInMillis:
                            description: "How long the API waits for the function. Default: 30000."
                            format: int32
                            maximum: 30000.0
                            minimum: 50.0
                            type: integer
                        required:
                        - api
                        - name
                        - routeKey
                        type: object
                        x-kubernetes-validations:
                        - message: "write authorizationType: JWT, AWS_IAM or CUSTOM, or NONE for a route that is open to all"
                          rule: has(self.authorizationType)
                        - message: "write authorizer or authorizerId with authorizationType: JWT or CUSTOM, and only with those"
                          rule: "!has(self.authorizationType) || (has(self.authorizer) || has(self.authorizerId)) == (self.authorizationType in ['JWT', 'CUSTOM'])"
                        - message: "authorizer names a JWT authorizer of the HTTPAPI in api.name: for any other, write authorizerId in its place"
                          rule: "!has(self.authorizer) || !has(self.authorizationType) || self.authorizationType in ['NONE', 'AWS_IAM'] || (has(self.api.name) && !has(self.authorizerId) && self.authorizationType == 'JWT')"
                        - message: "only a JWT has scopes: remove authorizationScopes"
                          rule: "!has(self.authorizationScopes) || !has(self.authorizationType) || self.authorizationType == 'JWT'"
                      maxItems: 100
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                    name:
                      description: The alias's name.
                      maxLength: 128
                      type: string
                      x-kubernetes-validations:
                      - message: must be a name of letters, digits, '-' and '_' that is not a number
                        rule: self.matches(r'^([0-9]*[A-Za-z_-][A-Za-z0-9_-]*)$')
                    permissions:
                      description: Who may invoke. Statements that this object never declared are left alone.
                      items:
                        properties:
                          action:
                            description: "Default: lambda:InvokeFunction."
                            maxLength: 64
                            type: string
                            x-kubernetes-validations:
                            - message: must be an action of Lambda's, such as lambda:InvokeFunction
                              rule: self.matches(r'^((lambda:)?[*]|lambda:[a-zA-Z]+)$')
                          eventSourceToken:
                            description: The token that Alexa Smart Home must supply.
                            maxLength: 256
                            minLength: 1
                            type: string
                          functionUrlAuthType:
                            description: The authType that the URL must have, for the action lambda:InvokeFunctionUrl.
                            enum:
                            - AWS_IAM
                            - NONE
                            type: string
                          invokedViaFunctionUrl:
                            description: Allow lambda:InvokeFunction only through the URL.
                            type: boolean
                          principal:
                            description: >-
                              A service such as events.amazonaws.com, an account id in quotes, an IAM ARN, or
                              *.
                            maxLength: 2048
                            minLength: 1
                            type: string
                          principalOrgId:
                            description: The organization that the caller must belong to.
                            maxLength: 80
                            type: string
                            x-kubernetes-validations:
                            - message: must be an organization id, such as o-a1b2c3d4e5
                              rule: self.contains('$(') || self.matches(r'^(o-[a-z0-9]{10,32})$')
                          sourceAccount:
                            description: The account that the service must be acting for.
                            maxLength: 80
                            type: string
                            x-kubernetes-validations:
                            - message: must be an account id of 12 digits, in quotes
                              rule: self.contains('$(') || self.matches(r'^([0-9]{12})$')
                          sourceArn:
                            description: The resource that the service must be acting for.
                            maxLength: 1024
                            type: string
                            x-kubernetes-validations:
                            - message: "must be an ARN, which starts with arn: and is ASCII with no space"
                              rule: self.contains('$(') || self.matches(r'^(arn:[!-~]+)$')
                          statementId:
                            description: "Default: one that is made from the other fields."
                            maxLength: 100
                            type: string
                            x-kubernetes-validations:
                            - message: must be made of letters, digits, '-', '_' and '.'
                              rule: self.matches(r'^([A-Za-z0-9_.-]+)$')
                            - message: "ids that start with lambda-operator- are reserved: choose another, or leave it out"
                              rule: "!self.startsWith('lambda-operator-')"
                        required:
                        - principal
                        type: object
                      maxItems: 64
                      type: array
                    provisionedConcurrentExecutions:
                      description: Execution environments to keep initialised.
                      format: int32
                      minimum: 1.0
                      type: integer
                    rollout:
                      description: "How an alias that follows moves to a new version. Default: at once."
                      properties:
                        alarms:
                          description: >-
                            Names of CloudWatch alarms, metric or composite. One in ALARM puts all traffic
                            back.
                          items:
                            maxLength: 255
                            minLength: 1
                            type: string
                          maxItems: 100
                          type: array
                        analysis:
                          description: >-
                            Judges the new version by Lambda's own metrics, against the stable one. {} is
                            enough.
                          properties:
                            maxErrorPercent:
                              description: "By how many percentage points the new version's share of errors may exceed the stable one's. Default: 1."
                              format: double
                              type: number
                              x-kubernetes-validations:
                              - message: must be percentage points from 0 to 100, such as 1 or 0.5
                                rule: self >= 0.0 && self <= 100.0
                            maxP99Duration:
                              description: "The longest that the 99th percentile of the new version's duration may be. Default: any."
                              maxLength: 24
                              type: string
                              x-kubernetes-validations:
                              - message: >-
                                  must be a duration above zero in whole numbers with a unit, such as 800ms,
                                  1500ms or 3s
                                rule: self.matches(r'^(([0-9]{1,5}[hms])*[1-9][0-9]{0,5}(ms|[hms])(0[ms])*)$')
                            minErrors:
                              description: "Fewer errors than this never roll a version back. Default: 3."
                              format: int32
                              type: integer
                              x-kubernetes-validations:
                              - message: must be a count of 1 or more, such as 3
                                rule: self >= 1
                            minInvocations:
                              description: "How many invocations the new version must have had in a step to pass it. Default: 10."
                              format: int32
                              type: integer
                              x-kubernetes-validations:
                              - message: "must be a count of 1 or more, such as 10: no step is passed without data"
                                rule: self >= 1
                          type: object
                        onEnvChange:
                          description: "Immediate lets a version that differs only in its variables skip steps and alarms. Default: Rollout."
                          enum:
                          - Rollout
                          - Immediate
                          type: string
                        rollbackWindow:
                          description: "How many of the releases that the alias served in full before the present one get all traffic at once if the spec goes back to them. Default: 3, or 0 if a step has no pause."
                          format: int32
                          type: integer
                          x-kubernetes-validations:
                          - message: >-
                              must be a number of releases from 0 to 10, such as 3; with 0 a revert takes the
                              steps
                            rule: self >= 0 && self <= 10
                        smokeTest:
                          description: An invocation that a new version must pass before it gets any traffic.
                          properties:
                            expect:
                              description: "JSON text that the reply must contain: each of its keys with an equal value, at any depth. Default: any reply that is no error."
                              maxLength: 2048
                              type: string
                              x-kubernetes-validations:
                              - message: "must be JSON text, at most 10 levels deep, such as '{\"statusCode\": 200}'"
                                rule: >-
                                  self.contains('$(') ||
                                  (self.matches(r'^((\s*\[|\s*\{\s*"([^"\\\n\t]|\\["\\/bfnrtu])*"\s*:)*\s*("([^"\\\n\t]|\\["\\/bfnrtu])*"|-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?|true|false|null|\{\s*\}|\[\s*\])[\]}\s]*(,(\s*"([^"\\\n\t]|\\["\\/bfnrtu])*"\s*:)?(\s*\[|\s*\{\s*"([^"\\\n\t]|\\["\\/bfnrtu])*"\s*:)*\s*("([^"\\\n\t]|\\["\\/bfnrtu])*"|-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?|true|false|null|\{\s*\}|\[\s*\])[\]}\s]*)*)$') && self.matches(r'^(\s*(\{("([^"\\]|\\.)*"|[^"\[\]{}]|[\[{]("([^"\\]|\\.)*"|[^"\[\]{}]|[\[{]("([^"\\]|\\.)*"|[^"\[\]{}]|[\[{]("([^"\\]|\\.)*"|[^"\[\]{}]|[\[{]("([^"\\]|\\.)*"|[^"\[\]{}]|[\[{]("([^"\\]|\\.)*"|[^"\[\]{}]|[\[{]("([^"\\]|\\.)*"|[^"\[\]{}]|[\[{]("([^"\\]|\\.)*"|[^"\[\]{}]|[\[{]("([^"\\]|\\.)*"|[^"\[\]{}]|[\[{]("([^"\\]|\\.)*"|[^"\[\]{}])*[\]}])*[\]}])*[\]}])*[\]}])*[\]}])*[\]}])*[\]}])*[\]}])*[\]}])*\}|\[("([^"\\]|\\.)*"|[^"\[\]{}]|[\[{]("([^"\\]|\\.)*"|[^"\[\]{}]|[\[{]("([^"\\]|\\.)*"|[^"\[\]{}]|[\[{]("([^"\\]|\\.)*"|[^"\[\]{}]|[\[{]("([^"\\]|\\.)*"|[^"\[\]{}]|[\[{]("([^"\\]|\\.)*"|[^"\[\]{}]|[\[{]("([^"\\]|\\.)*"|[^"\[\]{}]|[\[{]("([^"\\]|\\.)*"|[^"\[\]{}]|[\[{]("([^"\\]|\\.)*"|[^"\[\]{}]|[\[{]("([^"\\]|\\.)*"|[^"\[\]{}])*[\]}])*[\]}])*[\]}])*[\]}])*[\]}])*[\]}])*[\]}])*[\]}])*[\]}])*\]|"([^"\\\n\t]|\\["\\/bfnrtu])*"|[^"\[\]{},]+)\s*)$'))
                            payload:
                              description: "The event, as JSON text. Default: {}."
                              maxLength: 65536
                              type: string
                            tenantId:
                              description: The tenant to invoke as, for a function with tenancyConfig.
                              type: string
                          type: object
                        steps:
                          description: The shares of traffic that a new version gets, before it gets all.
                          items:
                            properties:
                              pause:
                                description: How long the step lasts. Left out, it waits to be promoted.
                                maxLength: 24
                                type: string
                                x-kubernetes-validations:
                                - message: >-
                                    must be a duration above zero in h, m and s, of up to 5 digits each, such as
                                    30s or 1h30m
                                  rule: self.matches(r'^(([0-9]{1,5}[hms])*[1-9][0-9]{0,4}[hms](0[ms])*)$')
                              percent:
                                description: The new version's share of the traffic. All of it follows the last step.
                                format: int32
                                maximum: 99.0
                                minimum: 1.0
                                type: integer
                            required:
                            - percent
                            type: object
                          maxItems: 20
                          type: array
                      type: object
                      x-kubernetes-validations:
                      - message: "analysis judges a version on its share of the traffic: add steps, such as [{percent: 10, pause: 5m}]"
                        rule: "!has(self.analysis) || (has(self.steps) && size(self.steps) > 0)"
                    routingConfig:
                      description: A second version that gets a share of the traffic of a pinned alias.
                      properties:
                        additionalVersionWeights:
                          additionalProperties:
                            format: double
                            type: number
                          description: One version's number, and its share from 0 to 1.
                          maxProperties: 1
                          minProperties: 1
                          type: object
                          x-kubernetes-validations:
                          - message: "write a version's number and a share from 0 to 1, such as {\"7\": 0.1}"
                            rule: self.all(v, v.matches('^[1-9][0-9]*$') && self[v] >= 0.0 && self[v] <= 1.0)
                      required:
                      - additionalVersionWeights
                      type: object
                    s3Notifications:
                      description: Notifications of S3 buckets. A bucket's other notifications are left alone.
                      items:
                        properties:
                          bucket:
                            description: A bucket in the function's account and region.
                            maxLength: 255
                            type: string
                            x-kubernetes-validations:
                            - message: "must be a bucket's name alone, such as uploads: no s3:// and no ARN"
                              rule: self.contains('$(') || self.matches(r'^([A-Za-z0-9][A-Za-z0-9._-]{2,})$')
                          events:
                            description: The kinds of event, such as s3:ObjectCreated:*.
                            items:
                              maxLength: 64
                              type: string
                              x-kubernetes-validations:
                              - message: must be a kind of event, such as s3:ObjectCreated:* or s3:ObjectRemoved:Delete
                                rule: self.matches(r'^(s3:[A-Z][A-Za-z:*]+)$')
                            maxItems: 16
                            minItems: 1
                            type: array
                          name:
                            description: Names this entry in status and ignoreChanges; AWS does not see it.
                            maxLength: 63
                            type: string
                            x-kubernetes-validations:
                            - message: must be a name of letters, digits, '-' and '_'
                              rule: self.matches(r'^([A-Za-z0-9_-]+)$')
                          prefix:
                            description: "How the keys start, with no wildcard, and encoded as in a URL. Default: any."
                            maxLength: 1024
                            type: string
                          suffix:
                            description: "How the keys end, likewise. Default: any."
                            maxLength: 1024
                            type: string
                        required:
                        - bucket
                        - events
                        - name
                        type: object
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                    schedules:
                      description: Schedules of EventBridge Scheduler.
                      items:
                        properties:
                          deadLetterConfig:
                            description: Where the event goes after the last try.
                            properties:
                              arn:
                                description: A standard SQS queue in the function's region.
                                maxLength: 160
                                type: string
                                x-kubernetes-validations:
                                - message: >-
                                    must be the ARN of a standard queue, such as
                                    arn:aws:sqs:eu-west-1:111122223333:failed
                                  rule: >-
                                    self.contains('$(') ||
                                    self.matches(r'^(arn:aws[a-z-]*:sqs:[a-z0-9-]+:[0-9]{12}:[A-Za-z0-9_-]+)$')
                            required:
                            - arn
                            type: object
                          description:
                            description: A description of the schedule. The operator's mark is put after it.
                            maxLength: 480
                            type: string
                          enabled:
                            description: "Default: true."
                            type: boolean
                          endDate:
                            description: It does not run after this time.
                            format: date-time
                            type: string
                          flexibleTimeWindow:
                            description: "Lets Scheduler run it somewhat late. Default: OFF."
                            properties:
                              maximumWindowInMinutes:
                                description: How late it may run.
                                format: int32
                                maximum: 1440.0
                                minimum: 1.0
                                type: integer
                              mode:
                                description: FLEXIBLE, or "OFF" in quotes.
                                enum:
                                - "OFF"
                                - FLEXIBLE
                                type: string
                            required:
                            - mode
                            type: object
                            x-kubernetes-validations:
                            - message: "write maximumWindowInMinutes with mode: FLEXIBLE, and only with it"
                              rule: has(self.maximumWindowInMinutes) == (self.mode == 'FLEXIBLE')
                          groupName:
                            description: "A schedule group that exists. Default: default."
                            maxLength: 64
                            type: string
                            x-kubernetes-validations:
                            - message: must be a name of letters, digits, '.', '-' and '_'
                              rule: self.matches(r'^([A-Za-z0-9._-]+)$')
                          input:
                            description: The event that the function gets, as JSON text.
                            maxLength: 8192
                            type: string
                          name:
                            description: Names this entry in status and ignoreChanges.
                            maxLength: 63
                            type: string
                            x-kubernetes-validations:
                            - message: must be a name of letters, digits, '-' and '_'
                              rule: self.matches(r'^([A-Za-z0-9_-]+)$')
                          retryPolicy:
                            description: How an invocation that Lambda refuses is tried again.
                            properties:
                              maximumEventAgeInSeconds:
                                description: "For how long an event is tried. Default: 86400."
                                format: int32
                                maximum: 86400.0
                                minimum: 60.0
                                type: integer
                              maximumRetryAttempts:
                                description: "How often it is tried again. Default: 185."
                                format: int32
                                maximum: 185.0
                                minimum: 0.0
                                type: integer
                            type: object
                          roleArn:
                            description: "The role that Scheduler invokes the function as. Default: a managed role that may do nothing else."
                            maxLength: 600
                            type: string
                            x-kubernetes-validations:
                            - message: must be the ARN of an IAM role, such as arn:aws:iam::111122223333:role/my-role
                              rule: >-
                                self.contains('$(') ||
                                self.matches(r'^(arn:aws[a-z-]*:iam::[0-9]{12}:role/[!-~]+)$')
                          scheduleExpression:
                            description: >-
                              When it runs, such as cron(0 3 * * ? *), rate(5 minutes) or
                              at(2030-01-31T12:00:00).
                            maxLength: 256
                            type: string
                            x-kubernetes-validations:
                            - message: "must be rate(5 minutes) or the like, or cron(…) with six fields: minute, hour, day of month, month, day of week and year, with ? for one of the days; Unix's 0 3 * * * is cron(0 3 * * ? *), and its weekdays 1-5 are MON-FRI"
                              rule: >-
                                self.contains('$(') || self.matches(r'^(cron\(([^ ]+ ){5}[^
                                ]+\)|(rate|at)\(.+\))$')
                          scheduleExpressionTimezone:
                            description: "The time zone of the expression, such as Europe/Oslo. Default: UTC."
                            maxLength: 50
                            minLength: 1
                            type: string
                          scheduleName:
                            description: "The schedule's name in AWS. Default: lfn-, the function's name, this entry's, and a hash."
                            maxLength: 64
                            type: string
                            x-kubernetes-validations:
                            - message: must be a name of letters, digits, '.', '-' and '_'
                              rule: self.matches(r'^([A-Za-z0-9._-]+)$')
                          startDate:
                            description: It does not run before this time.
                            format: date-time
                            type: string
                        required:
                        - name
                        - scheduleExpression
                        type: object
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                    snsSubscriptions:
                      description: Subscriptions to SNS topics.
                      items:
                        properties:
                          filterPolicy:
                            description: "The messages to take, as an object such as {kind: [order]}. Default: all."
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          filterPolicyScope:
                            description: "What the filter looks at. Default: MessageAttributes."
                            enum:
                            - MessageAttributes
                            - MessageBody
                            type: string
                          name:
                            description: Names this entry in status and ignoreChanges; AWS does not see it.
                            maxLength: 63
                            type: string
                            x-kubernetes-validations:
                            - message: must be a name of letters, digits, '-' and '_'
                              rule: self.matches(r'^([A-Za-z0-9_-]+)$')
                          redrivePolicy:
                            description: Where a message goes that SNS cannot hand to Lambda.
                            properties:
                              deadLetterTargetArn:
                                description: A standard SQS queue in the topic's region.
                                maxLength: 160
                                type: string
                                x-kubernetes-validations:
                                - message: >-
                                    must be the ARN of a standard queue, such as
                                    arn:aws:sqs:eu-west-1:111122223333:failed
                                  rule: >-
                                    self.contains('$(') ||
                                    self.matches(r'^(arn:aws[a-z-]*:sqs:[a-z0-9-]+:[0-9]{12}:[A-Za-z0-9_-]+)$')
                            required:
                            - deadLetterTargetArn
                            type: object
                          topicArn:
                            description: A topic in any region or account.
                            maxLength: 340
                            type: string
                            x-kubernetes-validations:
                            - message: >-
                                must be the ARN of a standard topic, such as
                                arn:aws:sns:eu-west-1:111122223333:news; a FIFO topic reaches Lambda only through a queue in eventSources
                              rule: >-
                                self.contains('$(') ||
                                self.matches(r'^(arn:aws[a-z-]*:sns:[a-z0-9-]+:[0-9]{12}:[A-Za-z0-9_-]+)$')
                        required:
                        - name
                        - topicArn
                        type: object
                        x-kubernetes-validations:
                        - message: "filterPolicyScope says what filterPolicy is about: add that, or remove it"
                          rule: "!has(self.filterPolicyScope) || has(self.filterPolicy)"
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                    url:
                      description: An HTTPS endpoint.
                      properties:
                        authType:
                          description: NONE makes it public, with the two statements that this needs.
                          enum:
                          - AWS_IAM
                          - NONE
                          type: string
                        cors:
                          description: Cross-origin requests.
                          properties:
                            allowCredentials:
                              description: Allow cookies and other credentials.
                              type: boolean
                            allowHeaders:
                              description: Headers that requests may have.
                              items:
                                type: string
                              maxItems: 100
                              type: array
                            allowMethods:
                              description: Methods that requests may have, or *.
                              items:
                                maxLength: 16
                                type: string
                                x-kubernetes-validations:
                                - message: must be a method such as GET, or *; Lambda answers OPTIONS itself
                                  rule: self.matches(r'^([*]|[A-Za-z]{1,6})$')
                              maxItems: 6
                              type: array
                            allowOrigins:
                              description: Origins that may call, or *.
                              items:
                                type: string
                              maxItems: 100
                              type: array
                            exposeHeaders:
                              description: Headers of the response that scripts may read.
                              items:
                                type: string
                              maxItems: 100
                              type: array
                            maxAge:
                              description: The seconds for which browsers may keep the answer to a preflight request.
                              format: int32
                              maximum: 86400.0
                              minimum: 0.0
                              type: integer
                          type: object
                        invokeMode:
                          description: "Default: BUFFERED."
                          enum:
                          - BUFFERED
                          - RESPONSE_STREAM
                          type: string
                      required:
                      - authType
                      type: object
                    version:
                      description: >-
                        The version to pin it to. Left out, it follows the version that holds the
                        spec's code and configuration.
                      maxLength: 20
                      type: string
                      x-kubernetes-validations:
                      - message: must be a version's number in quotes, or $LATEST
                        rule: self.matches(r'^([$]LATEST|[1-9][0-9]*)$')
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: "a pinned alias has no rollout: remove version or rollout"
                    rule: "!has(self.rollout) || !has(self.version)"
                  - message: "routingConfig splits traffic between two numbered versions: write version, with another number than the weighted one"
                    rule: "!has(self.routingConfig) || (has(self.version) && self.version != '$LATEST' && !(self.version in self.routingConfig.additionalVersionWeights))"
                  - message: "$LATEST cannot have provisioned concurrency: remove version, so that the alias follows published versions"
                    rule: "!has(self.provisionedConcurrentExecutions) || !has(self.version) || self.version != '$LATEST'"
                maxItems: 20
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              architectures:
                description: "The instruction set, as a list of one. Default: x86_64."
                items:
                  enum:
                  - x86_64
                  - arm64
                  type: string
                maxItems: 1
                minItems: 1
                type: array
              capacityProviderConfig:
                description: >-
                  Runs the function on Managed Instances. Its values can change; it cannot be
                  added or removed later.
                properties:
                  lambdaManagedInstancesCapacityProviderConfig:
                    description: The Lambda Managed Instances to run on.
                    properties:
                      capacityProviderArn:
                        description: The capacity provider.
                        maxLength: 2048
                        type: string
                        x-kubernetes-validations:
                        - message: >-
                            must be the ARN of a capacity provider, such as
                            arn:aws:lambda:eu-west-1:111122223333:capacity-provider:general
                          rule: >-
                            self.contains('$(') ||
                            self.matches(r'^(arn:aws[a-z-]*:lambda:[a-z0-9-]+:[0-9]{12}:capacity-provider:.+)$')
                      executionEnvironmentMemoryGibPerVcpu:
                        description: >-
                          GiB of memory for each vCPU. Left out, AWS chooses. It can be changed but not
                          removed.
                        format: double
                        maximum: 8.0
                        minimum: 2.0
                        type: number
                      perExecutionEnvironmentMaxConcurrency:
                        description: >-
                          Invocations that one execution environment serves at once. Left out, AWS
                          chooses by runtime. It can be changed but not removed.
                        format: int32
                        maximum: 1600.0
                        minimum: 1.0
                        type: integer
                    required:
                    - capacityProviderArn
                    type: object
                required:
                - lambdaManagedInstancesCapacityProviderConfig
                type: object
              code:
                description: The code, from exactly one source.
                properties:
                  configMap:
                    description: >-
                      A ConfigMap in this namespace whose keys are the files. One whose only key
                      holds a zip is deployed as it is.
                    properties:
                      name:
                        description: The object's name.
                        maxLength: 253
                        type: string
                        x-kubernetes-validations:
                        - message: "must be the name of an object: lower-case letters, digits, '-' and '.'"
                          rule: self.matches(r'^([a-z0-9]([a-z0-9.-]*[a-z0-9])?)$')
                    required:
                    - name
                    type: object
                  image:
                    description: A container image in ECR, in the function's region.
                    properties:
                      uri:
                        description: The image, by tag or by digest. A tag is looked up again at each check.
                        maxLength: 1024
                        type: string
                        x-kubernetes-validations:
                        - message: >-
                            must be an image in a private ECR repository, such as
                            111122223333.dkr.ecr.eu-west-1.amazonaws.com/orders:v1; Lambda runs images from nowhere else
                          rule: >-
                            self.contains('$(') ||
                            self.matches(r'^([0-9]{12}[.]dkr[.-]ecr(-fips)?[.][a-z0-9-]+[.][a-z.]+/[a-z0-9._/-]+(:[A-Za-z0-9_][A-Za-z0-9._-]*)?(@sha256:[0-9a-f]{64})?)$')
                    required:
                    - uri
                    type: object
                  inline:
                    additionalProperties:
                      type: string
                    description: Text files by their path in the zip.
                    maxProperties: 500
                    minProperties: 1
                    type: object
                    x-kubernetes-validations:
                    - message: "each path must stay inside the zip: write it like lib/util.py, with no leading or trailing '/', no '.' or '..' and no backslash"
                      rule: >-
                        self.all(path, path.matches(r'^[^/\\[:cntrl:]]+(/[^/\\[:cntrl:]]+)*$') &&
                        !path.matches(r'(^|/)[.][.]?(/|$)'))
                  s3:
                    description: A zip in S3.
                    properties:
                      bucket:
                        description: The bucket's name.
                        maxLength: 63
                        type: string
                        x-kubernetes-validations:
                        - message: "must be a bucket's name alone, such as my-artifacts: no s3://, no ARN and no path"
                          rule: >-
                            self.contains('$(') ||
                            self.matches(r'^([0-9A-Za-z][0-9A-Za-z._-]+[0-9A-Za-z])$')
                      key:
                        description: The object's key.
                        maxLength: 1024
                        minLength: 1
                        type: string
                      version:
                        description: "The object version to deploy. Default: whichever is current at each check."
                        maxLength: 1024
                        minLength: 1
                        type: string
                    required:
                    - bucket
                    - key
                    type: object
                  s3ObjectStorageMode:
                    description: >-
                      COPY (the default) has Lambda keep its own copy of the object. REFERENCE has it
                      read the object from your bucket, which must be versioned.
                    enum:
                    - COPY
                    - REFERENCE
                    type: string
                  sha256:
                    description: >-
                      The SHA-256 that the artifact must have; one that differs is not deployed.
                      Written as hex, `sha256:` and hex, base64, or base64 of the hex text.
                    maxLength: 96
                    type: string
                    x-kubernetes-validations:
                    - message: "must be a SHA-256 digest: 64 hex digits as sha256sum prints them (with or without 'sha256:'), or base64 as in CodeSha256"
                      rule: >-
                        self.contains('$(') ||
                        self.matches(r'^((sha256:)?[0-9a-fA-F]{64}|[A-Za-z0-9+/]{42}[AEIMQUYcgkosw048]=|([MNOQRYZ][DEGTUWjkmz02][A-Za-z0-9]{2}){21}[MNOQRYZ][AQgw]==)$')
                  sourceKmsKeyArn:
                    description: The KMS key that encrypts the zip at rest.
                    maxLength: 2048
                    type: string
                    x-kubernetes-validations:
                    - message: >-
                        must be the ARN of a KMS key (not of an alias), such as
                        arn:aws:kms:eu-west-1:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab
                      rule: >-
                        self.contains('$(') ||
                        self.matches(r'^(arn:aws[a-z-]*:kms:[a-z0-9-]+:[0-9]{12}:key/.+)$')
                  sourceRef:
                    description: A Flux source in this namespace.
                    properties:
                      kind:
                        description: The source's kind.
                        enum:
                        - GitRepository
                        - OCIRepository
                        - Bucket
                        - ExternalArtifact
                        type: string
                      name:
                        description: The source's name.
                        maxLength: 253
                        type: string
                        x-kubernetes-validations:
                        - message: "must be the name of an object: lower-case letters, digits, '-' and '.'"
                          rule: self.matches(r'^([a-z0-9]([a-z0-9.-]*[a-z0-9])?)$')
                      path:
                        description: "A folder to zip, or a zip to take. Default: the whole artifact."
                        maxLength: 1024
                        type: string
                        x-kubernetes-validations:
                        - message: "the path must stay inside the artifact: write it like functions/orders, with no leading '/' and no '..'"
                          rule: "!self.matches('^/|(^|/)[.][.](/|$)')"
                    required:
                    - kind
                    - name
                    type: object
                type: object
                x-kubernetes-validations:
                - message: "write exactly one of: s3, image, inline, configMap, sourceRef"
                  rule: "(has(self.s3) ? 1 : 0) + (has(self.image) ? 1 : 0) + (has(self.inline) ? 1 : 0) + (has(self.configMap) ? 1 : 0) + (has(self.sourceRef) ? 1 : 0) == 1"
                - message: "s3ObjectStorageMode applies to code.s3 only: remove it"
                  rule: "!has(self.s3ObjectStorageMode) || has(self.s3)"
                - message: "sourceKmsKeyArn encrypts a zip, not an image: remove it"
                  rule: "!has(self.sourceKmsKeyArn) || !has(self.image)"
              codeSigningConfigArn:
                description: The code signing configuration that new code must satisfy.
                maxLength: 2048
                type: string
                x-kubernetes-validations:
                - message: >-
                    must be the ARN of a code signing configuration, such as
                    arn:aws:lambda:eu-west-1:111122223333:code-signing-config:csc-0123456789abcdef0
                  rule: >-
                    self.contains('$(') ||
                    self.matches(r'^(arn:aws[a-z-]*:lambda:[a-z0-9-]+:[0-9]{12}:code-signing-config:csc-[a-z0-9]+)$')
              deadLetterConfig:
                description: Where asynchronous events go after their last failure.
                properties:
                  targetArn:
                    description: The SQS queue or SNS topic.
                    maxLength: 2048
                    type: string
                    x-kubernetes-validations:
                    - message: >-
                        must be the ARN of an SQS queue or an SNS topic, such as
                        arn:aws:sqs:eu-west-1:111122223333:dead-letters
                      rule: >-
                        self.contains('$(') ||
                        self.matches(r'^(arn:aws[a-z-]*:(sqs|sns):[a-z0-9-]+:[0-9]{12}:.+)$')
                required:
                - targetArn
                type: object
              deletionPolicy:
                description: "Whether deleting this object deletes the function. Default: the operator's --default-deletion-policy."
                enum:
                - Delete
                - Retain
                type: string
              description:
                description: A description of the function.
                maxLength: 256
                type: string
              durableConfig:
                description: >-
                  Makes this a durable function. Its values can change; it cannot be added or
                  removed later.
                properties:
                  executionTimeout:
                    description: The seconds that a whole durable execution may take.
                    format: int32
                    maximum: 31622400.0
                    minimum: 1.0
                    type: integer
                  kmsKeyArn:
                    description: The KMS key that encrypts payloads.
                    maxLength: 2048
                    type: string
                    x-kubernetes-validations:
                    - message: >-
                        must be the ARN of a KMS key (not of an alias), such as
                        arn:aws:kms:eu-west-1:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab
                      rule: >-
                        self.contains('$(') ||
                        self.matches(r'^(arn:aws[a-z-]*:kms:[a-z0-9-]+:[0-9]{12}:key/.+)$')
                  retentionPeriodInDays:
                    description: "The days to keep an execution's history. Default: 14."
                    format: int32
                    maximum: 90.0
                    minimum: 1.0
                    type: integer
                required:
                - executionTimeout
                type: object
              env:
                description: Environment variables. These win over envFrom.
                items:
                  properties:
                    name:
                      description: The variable's name.
                      maxLength: 256
                      type: string
                      x-kubernetes-validations:
                      - message: >-
                          must be a letter followed by at least one more letter, digit or '_', such as
                          LOG_LEVEL
                        rule: self.matches(r'^([a-zA-Z][a-zA-Z0-9_]+)$')
                      - message: "Lambda reserves this name and sets the variable itself: remove it or choose another name"
                        rule: "!(self in ['_HANDLER', '_X_AMZN_TRACE_ID', 'LAMBDA_TASK_ROOT', 'LAMBDA_RUNTIME_DIR', 'AWS_REGION', 'AWS_DEFAULT_REGION', 'AWS_EXECUTION_ENV', 'AWS_ACCESS_KEY', 'AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY', 'AWS_SESSION_TOKEN', 'AWS_LAMBDA_FUNCTION_NAME', 'AWS_LAMBDA_FUNCTION_MEMORY_SIZE', 'AWS_LAMBDA_FUNCTION_VERSION', 'AWS_LAMBDA_INITIALIZATION_TYPE', 'AWS_LAMBDA_LOG_GROUP_NAME', 'AWS_LAMBDA_LOG_STREAM_NAME', 'AWS_LAMBDA_RUNTIME_API'])"
                    value:
                      description: "The value. Default: the empty string."
                      type: string
                    valueFrom:
                      description: Where to read the value.
                      properties:
                        configMapKeyRef:
                          description: A key of a ConfigMap in this namespace.
                          properties:
                            key:
                              description: The key that holds the value.
                              maxLength: 253
                              minLength: 1
                              type: string
                            name:
                              description: The object's name.
                              maxLength: 253
                              type: string
                              x-kubernetes-validations:
                              - message: "must be the name of an object: lower-case letters, digits, '-' and '.'"
                                rule: self.matches(r'^([a-z0-9]([a-z0-9.-]*[a-z0-9])?)$')
                            optional:
                              description: Leave the variable out, and do not wait, when the object or the key is missing.
                              type: boolean
                          required:
                          - key
                          - name
                          type: object
                        secretKeyRef:
                          description: A key of a Secret in this namespace.
                          properties:
                            key:
                              description: The key that holds the value.
                              maxLength: 253
                              minLength: 1
                              type: string
                            name:
                              description: The object's name.
                              maxLength: 253
                              type: string
                              x-kubernetes-validations:
                              - message: "must be the name of an object: lower-case letters, digits, '-' and '.'"
                                rule: self.matches(r'^([a-z0-9]([a-z0-9.-]*[a-z0-9])?)$')
                            optional:
                              description: Leave the variable out, and do not wait, when the object or the key is missing.
                              type: boolean
                          required:
                          - key
                          - name
                          type: object
                      type: object
                      x-kubernetes-validations:
                      - message: "write exactly one of: secretKeyRef, configMapKeyRef"
                        rule: "(has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef) ? 1 : 0) == 1"
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: write value or valueFrom, not both
                    rule: "!(has(self.value) && has(self.valueFrom))"
                maxItems: 512
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              envFrom:
                description: Secrets and ConfigMaps whose keys all become variables. A later source wins.
                items:
                  properties:
                    configMapRef:
                      description: A ConfigMap in this namespace.
                      properties:
                        name:
                          description: The object's name.
                          maxLength: 253
                          type: string
                          x-kubernetes-validations:
                          - message: "must be the name of an object: lower-case letters, digits, '-' and '.'"
                            rule: self.matches(r'^([a-z0-9]([a-z0-9.-]*[a-z0-9])?)$')
                        optional:
                          description: Do not wait when the object is missing.
                          type: boolean
                      required:
                      - name
                      type: object
                    prefix:
                      description: Text to put before each key.
                      maxLength: 128
                      type: string
                      x-kubernetes-validations:
                      - message: "must be the start of a variable's name: a letter, then letters, digits or '_'"
                        rule: self.matches(r'^(([a-zA-Z][a-zA-Z0-9_]*)?)$')
                    secretRef:
                      description: A Secret in this namespace.
                      properties:
                        name:
                          description: The object's name.
                          maxLength: 253
                          type: string
                          x-kubernetes-validations:
                          - message: "must be the name of an object: lower-case letters, digits, '-' and '.'"
                            rule: self.matches(r'^([a-z0-9]([a-z0-9.-]*[a-z0-9])?)$')
                        optional:
                          description: Do not wait when the object is missing.
                          type: boolean
                      required:
                      - name
                      type: object
                  type: object
                  x-kubernetes-validations:
                  - message: "write exactly one of: secretRef, configMapRef"
                    rule: "(has(self.secretRef) ? 1 : 0) + (has(self.configMapRef) ? 1 : 0) == 1"
                maxItems: 64
                type: array
              ephemeralStorage:
                description: "The function's /tmp. Default: 512 MB."
                properties:
                  size:
                    description: The size of /tmp in MB.
                    format: int32
                    maximum: 32768.0
                    minimum: 512.0
                    type: integer
                required:
                - size
                type: object
              eventInvokeConfig:
                description: Retries and destinations of asynchronous invocations.
                properties:
                  destinationConfig:
                    description: Where records of invocations go.
                    properties:
                      onFailure:
                        description: For invocations that failed for the last time.
                        properties:
                          destination:
                            description: An ARN; for a Kafka source also kafka:// and a topic.
                            maxLength: 350
                            type: string
                            x-kubernetes-validations:
                            - message: must be an ARN, or for a Kafka source kafka:// and a topic
                              rule: self.contains('$(') || self.matches(r'^((arn:|kafka://).+)$')
                        required:
                        - destination
                        type: object
                      onSuccess:
                        description: For invocations that succeeded.
                        properties:
                          destination:
                            description: An ARN; for a Kafka source also kafka:// and a topic.
                            maxLength: 350
                            type: string
                            x-kubernetes-validations:
                            - message: must be an ARN, or for a Kafka source kafka:// and a topic
                              rule: self.contains('$(') || self.matches(r'^((arn:|kafka://).+)$')
                        required:
                        - destination
                        type: object
                    type: object
                  maximumEventAgeInSeconds:
                    description: "Default: 21600."
                    format: int32
                    maximum: 21600.0
                    minimum: 60.0
                    type: integer
                  maximumRetryAttempts:
                    description: "Default: 2."
                    format: int32
                    maximum: 2.0
                    minimum: 0.0
                    type: integer
                type: object
                x-kubernetes-validations:
                - message: write at least one setting, or leave eventInvokeConfig out
                  rule: >-
                    has(self.maximumRetryAttempts) || has(self.maximumEventAgeInSeconds) ||
                    (has(self.destinationConfig) && (has(self.destinationConfig.onSuccess) ||
                    has(self.destinationConfig.onFailure)))
              eventRules:
                description: Rules of EventBridge, for events on a bus or for a schedule in UTC.
                items:
                  properties:
                    deadLetterConfig:
                      description: Where the event goes after the last try.
                      properties:
                        arn:
                          description: A standard SQS queue in the function's region.
                          maxLength: 160
                          type: string
                          x-kubernetes-validations:
                          - message: >-
                              must be the ARN of a standard queue, such as
                              arn:aws:sqs:eu-west-1:111122223333:failed
                            rule: >-
                              self.contains('$(') ||
                              self.matches(r'^(arn:aws[a-z-]*:sqs:[a-z0-9-]+:[0-9]{12}:[A-Za-z0-9_-]+)$')
                      required:
                      - arn
                      type: object
                    description:
                      description: A description of the rule. The operator's mark is put after it.
                      maxLength: 480
                      type: string
                    enabled:
                      description: "Default: true."
                      type: boolean
                    eventBusName:
                      description: "The name or ARN of a bus in the function's account and region. Default: default."
                      maxLength: 400
                      type: string
                      x-kubernetes-validations:
                      - message: must be the name or the ARN of a bus
                        rule: self.contains('$(') || self.matches(r'^([A-Za-z0-9:/._-]+)$')
                    eventPattern:
                      description: "The events to take, as an object such as {source: [shop.billing]}."
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    input:
                      description: JSON text that the function gets in place of the event.
                      maxLength: 8192
                      type: string
                    inputPath:
                      description: The part of the event that the function gets, such as $.detail.
                      maxLength: 256
                      type: string
                    inputTransformer:
                      description: Makes what the function gets from parts of the event.
                      properties:
                        inputPathsMap:
                          additionalProperties:
                            type: string
                          description: "Names for parts of the event, such as {id: $.detail.id}."
                          maxProperties: 100
                          type: object
                        inputTemplate:
                          description: The text that the function gets, with those names in angle brackets.
                          maxLength: 8192
                          minLength: 1
                          type: string
                      required:
                      - inputTemplate
                      type: object
                    name:
                      description: Names this entry in status and ignoreChanges.
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: must be a name of letters, digits, '-' and '_'
                        rule: self.matches(r'^([A-Za-z0-9_-]+)$')
                    retryPolicy:
                      description: How an invocation that Lambda refuses is tried again.
                      properties:
                        maximumEventAgeInSeconds:
                          description: "For how long an event is tried. Default: 86400."
                          format: int32
                          maximum: 86400.0
                          minimum: 60.0
                          type: integer
                        maximumRetryAttempts:
                          description: "How often it is tried again. Default: 185."
                          format: int32
                          maximum: 185.0
                          minimum: 0.0
                          type: integer
                      type: object
                    ruleName:
                      description: "The rule's name in AWS. Default: lfn-, the function's name, this entry's, and a hash."
                      maxLength: 64
                      type: string
                      x-kubernetes-validations:
                      - message: must be a name of letters, digits, '.', '-' and '_'
                        rule: self.matches(r'^([A-Za-z0-9._-]+)$')
                    scheduleExpression:
                      description: >-
                        In place of a pattern, a cron or rate expression in UTC. It needs the default
                        bus.
                      maxLength: 256
                      type: string
                      x-kubernetes-validations:
                      - message: "must be rate(5 minutes) or the like, or cron(…) with six fields: minute, hour, day of month, month, day of week and year, with ? for one of the days; Unix's 0 3 * * * is cron(0 3 * * ? *), and its weekdays 1-5 are MON-FRI"
                        rule: >-
                          self.contains('$(') || self.matches(r'^(cron\(([^ ]+ ){5}[^
                          ]+\)|(rate|at)\(.+\))$')
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: "write exactly one of: eventPattern, scheduleExpression"
                    rule: "(has(self.eventPattern) ? 1 : 0) + (has(self.scheduleExpression) ? 1 : 0) == 1"
                  - message: write only one of input, inputPath and inputTransformer
                    rule: "[has(self.input), has(self.inputPath), has(self.inputTransformer)].filter(x, x).size() < 2"
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              eventSources:
                description: Queues and streams that Lambda polls.
                items:
                  properties:
                    amazonManagedKafkaEventSourceConfig:
                      description: Settings for MSK.
                      properties:
                        consumerGroupId:
                          description: "Default: one that AWS makes. Fixed at creation."
                          type: string
                        consumptionMode:
                          description: "For self-managed Kafka only. Default: Stream. Fixed at creation."
                          enum:
                          - Stream
                          - Queue
                          type: string
                        schemaRegistryConfig:
                          description: A schema registry with which to validate and decode records.
                          properties:
                            accessConfigs:
                              description: Secrets with which to reach the registry.
                              items:
                                properties:
                                  type:
                                    description: Such as SASL_SCRAM_512_AUTH, BASIC_AUTH or VPC_SUBNET.
                                    type: string
                                  uri:
                                    description: The secret's ARN, or what else the type takes.
                                    type: string
                                required:
                                - type
                                type: object
                              type: array
                            eventRecordFormat:
                              description: The form in which the function gets records.
                              enum:
                              - JSON
                              - SOURCE
                              type: string
                            schemaRegistryUri:
                              description: A Glue registry's ARN, or a Confluent registry's URL.
                              type: string
                            schemaValidationConfigs:
                              description: The parts of a record to validate.
                              items:
                                properties:
                                  attribute:
                                    description: Which part.
                                    enum:
                                    - KEY
                                    - VALUE
                                    type: string
                                required:
                                - attribute
                                type: object
                              type: array
                          required:
                          - eventRecordFormat
                          - schemaRegistryUri
                          type: object
                      type: object
                    batchSize:
                      description: "The most records in one invocation. Default: 10 for SQS, otherwise 100."
                      format: int32
                      maximum: 10000.0
                      minimum: 1.0
                      type: integer
                    bisectBatchOnFunctionError:
                      description: Split a batch that failed, and try the halves.
                      type: boolean
                    destinationConfig:
                      description: Where discarded records of a stream or topic go.
                      properties:
                        onFailure:
                          description: A queue, topic or bucket.
                          properties:
                            destination:
                              description: An ARN; for a Kafka source also kafka:// and a topic.
                              maxLength: 350
                              type: string
                              x-kubernetes-validations:
                              - message: must be an ARN, or for a Kafka source kafka:// and a topic
                                rule: self.contains('$(') || self.matches(r'^((arn:|kafka://).+)$')
                          required:
                          - destination
                          type: object
                      type: object
                    documentDbEventSourceConfig:
                      description: Settings for DocumentDB.
                      properties:
                        collectionName:
                          description: "Default: all collections. Another one is another source."
                          type: string
                        databaseName:
                          description: The database to follow. Another one is another source.
                          type: string
                        fullDocument:
                          description: "UpdateLookup sends the whole document with each change. Default: Default."
                          enum:
                          - Default
                          - UpdateLookup
                          type: string
                      required:
                      - databaseName
                      type: object
                    enabled:
                      description: "False pauses the polling. Default: true."
                      type: boolean
                    eventSourceArn:
                      description: The queue, stream, cluster or broker. Fixed at creation.
                      maxLength: 2048
                      type: string
                      x-kubernetes-validations:
                      - message: >-
                          must be the ARN of a queue, stream, cluster or broker, such as
                          arn:aws:sqs:eu-west-1:111122223333:orders
                        rule: >-
                          self.contains('$(') ||
                          self.matches(r'^(arn:aws[a-z-]*:(sqs|kinesis|dynamodb|kafka|mq|rds):.+)$')
                    filterCriteria:
                      description: Which records reach the function.
                      properties:
                        filters:
                          description: A record passes if it matches any of them.
                          items:
                            properties:
                              pattern:
                                description: An event pattern, as JSON text.
                                maxLength: 4096
                                minLength: 2
                                type: string
                            required:
                            - pattern
                            type: object
                          maxItems: 10
                          type: array
                      type: object
                    functionResponseTypes:
                      description: ReportBatchItemFailures lets the function fail part of a batch.
                      items:
                        type: string
                      maxItems: 1
                      type: array
                    kmsKeyArn:
                      description: The KMS key that encrypts the filters.
                      maxLength: 2048
                      type: string
                      x-kubernetes-validations:
                      - message: >-
                          must be the ARN of a KMS key (not of an alias), such as
                          arn:aws:kms:eu-west-1:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab
                        rule: >-
                          self.contains('$(') ||
                          self.matches(r'^(arn:aws[a-z-]*:kms:[a-z0-9-]+:[0-9]{12}:key/.+)$')
                    loggingConfig:
                      description: The logs of a Kafka poller.
                      properties:
                        systemLogLevel:
                          description: The least level to keep.
                          enum:
                          - DEBUG
                          - INFO
                          - WARN
                          type: string
                      type: object
                    maximumBatchingWindowInSeconds:
                      description: "How long to gather records. Default: 0; for Kafka, MQ and DocumentDB 500 ms, which cannot be had back once this was set."
                      format: int32
                      maximum: 300.0
                      minimum: 0.0
                      type: integer
                    maximumRecordAgeInSeconds:
                      description: "Older records of a stream or topic are discarded. Default: -1, for none."
                      format: int32
                      maximum: 604800.0
                      minimum: -1.0
                      type: integer
                    maximumRetryAttempts:
                      description: "Records of a stream or topic are discarded after this many retries. Default: -1, for never."
                      format: int32
                      maximum: 10000.0
                      minimum: -1.0
                      type: integer
                    metricsConfig:
                      description: The metrics to publish.
                      properties:
                        metrics:
                          description: EventCount; for Kafka also ErrorCount and KafkaMetrics.
                          items:
                            type: string
                          maxItems: 3
                          type: array
                      type: object
                    name:
                      description: Names this entry in status and ignoreChanges; AWS does not see it.
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: must be a name of letters, digits, '-' and '_'
                        rule: self.matches(r'^([A-Za-z0-9_-]+)$')
                    parallelizationFactor:
                      description: "Batches at once from each shard of a stream. Default: 1."
                      format: int32
                      maximum: 10.0
                      minimum: 1.0
                      type: integer
                    provisionedPollerConfig:
                      description: Provisioned mode, for SQS and Kafka.
                      properties:
                        maximumPollers:
                          description: "Default: 200."
                          format: int32
                          maximum: 10000.0
                          minimum: 1.0
                          type: integer
                        minimumPollers:
                          description: "Default: 2 for SQS, 1 for Kafka."
                          format: int32
                          maximum: 200.0
                          minimum: 1.0
                          type: integer
                        pollerGroupName:
                          description: Kafka mappings with one name share their pollers.
                          maxLength: 128
                          minLength: 1
                          type: string
                      type: object
                    queues:
                      description: The MQ queue, as a list of one. Fixed at creation.
                      items:
                        type: string
                      maxItems: 1
                      type: array
                    scalingConfig:
                      description: A cap on the concurrency of an SQS source.
                      properties:
                        maximumConcurrency:
                          description: The most invocations at once.
                          format: int32
                          maximum: 1000.0
                          minimum: 2.0
                          type: integer
                      type: object
                    selfManagedEventSource:
                      description: A Kafka cluster outside MSK. Fixed at creation.
                      properties:
                        endpoints:
                          description: Where the cluster is.
                          properties:
                            kafkaBootstrapServers:
                              description: Brokers, each as host:port.
                              items:
                                type: string
                              maxItems: 10
                              minItems: 1
                              type: array
                          required:
                          - kafkaBootstrapServers
                          type: object
                      required:
                      - endpoints
                      type: object
                    selfManagedKafkaEventSourceConfig:
                      description: Settings for self-managed Kafka.
                      properties:
                        consumerGroupId:
                          description: "Default: one that AWS makes. Fixed at creation."
                          type: string
                        consumptionMode:
                          description: "For self-managed Kafka only. Default: Stream. Fixed at creation."
                          enum:
                          - Stream
                          - Queue
                          type: string
                        schemaRegistryConfig:
                          description: A schema registry with which to validate and decode records.
                          properties:
                            accessConfigs:
                              description: Secrets with which to reach the registry.
                              items:
                                properties:
                                  type:
                                    description: Such as SASL_SCRAM_512_AUTH, BASIC_AUTH or VPC_SUBNET.
                                    type: string
                                  uri:
                                    description: The secret's ARN, or what else the type takes.
                                    type: string
                                required:
                                - type
                                type: object
                              type: array
                            eventRecordFormat:
                              description: The form in which the function gets records.
                              enum:
                              - JSON
                              - SOURCE
                              type: string
                            schemaRegistryUri:
                              description: A Glue registry's ARN, or a Confluent registry's URL.
                              type: string
                            schemaValidationConfigs:
                              description: The parts of a record to validate.
                              items:
                                properties:
                                  attribute:
                                    description: Which part.
                                    enum:
                                    - KEY
                                    - VALUE
                                    type: string
                                required:
                                - attribute
                                type: object
                              type: array
                          required:
                          - eventRecordFormat
                          - schemaRegistryUri
                          type: object
                      type: object
                    sourceAccessConfigurations:
                      description: >-
                        Secrets, subnets and groups with which to reach the source. VIRTUAL_HOST is
                        fixed at creation.
                      items:
                        properties:
                          type:
                            description: Such as SASL_SCRAM_512_AUTH, BASIC_AUTH or VPC_SUBNET.
                            type: string
                          uri:
                            description: The secret's ARN, or what else the type takes.
                            type: string
                        required:
                        - type
                        type: object
                      maxItems: 23
                      type: array
                    startingPosition:
                      description: Where a new mapping starts to read. Fixed at creation.
                      enum:
                      - LATEST
                      - TRIM_HORIZON
                      - AT_TIMESTAMP
                      type: string
                    startingPositionTimestamp:
                      description: The time for AT_TIMESTAMP, such as 2026-01-31T12:00:00Z. Fixed at creation.
                      format: date-time
                      type: string
                    tags:
                      additionalProperties:
                        type: string
                      description: Tags of the mapping. Those that this object never declared are left alone.
                      maxProperties: 49
                      type: object
                    topics:
                      description: The Kafka topic, as a list of one. Fixed at creation.
                      items:
                        type: string
                      maxItems: 1
                      type: array
                    tumblingWindowInSeconds:
                      description: "The length of a stream's processing window. Default: 0, for none."
                      format: int32
                      maximum: 900.0
                      minimum: 0.0
                      type: integer
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: "write exactly one of: eventSourceArn, selfManagedEventSource"
                    rule: "(has(self.eventSourceArn) ? 1 : 0) + (has(self.selfManagedEventSource) ? 1 : 0) == 1"
                  - message: "a stream needs startingPosition: LATEST or TRIM_HORIZON"
                    rule: >-
                      has(self.startingPosition) || !has(self.eventSourceArn) ||
                      !self.eventSourceArn.matches('^arn:[a-z-]+:(kinesis|dynamodb):')
                  - message: "write startingPositionTimestamp with startingPosition: AT_TIMESTAMP, and only with it"
                    rule: >-
                      has(self.startingPositionTimestamp) == (has(self.startingPosition) &&
                      self.startingPosition == 'AT_TIMESTAMP')
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              fileSystemConfigs:
                description: The file system to mount, as a list of at most one.
                items:
                  properties:
                    arn:
                      description: An EFS or S3 Files access point.
                      maxLength: 2048
                      type: string
                      x-kubernetes-validations:
                      - message: >-
                          must be the ARN of an EFS or S3 Files access point, such as
                          arn:aws:elasticfilesystem:eu-west-1:111122223333:access-point/fsap-0123456789abcdef0
                        rule: >-
                          self.contains('$(') ||
                          self.matches(r'^(arn:aws[a-z-]*:(elasticfilesystem|s3files):[a-z0-9-]+:[0-9]{12}:.*access-point/.+)$')
                    localMountPath:
                      description: Where the function sees the file system.
                      maxLength: 160
                      type: string
                      x-kubernetes-validations:
                      - message: must be a folder right under /mnt, such as /mnt/data
                        rule: self.matches(r'^(/mnt/[a-zA-Z0-9_.-]+)$')
                    s3FilesConfig:
                      description: How an S3 Files access point is read.
                      properties:
                        directS3Read:
                          description: "Whether reads go straight to the bucket. Default: AUTO."
                          enum:
                          - AUTO
                          - ENABLED
                          - DISABLED
                          type: string
                      type: object
                  required:
                  - arn
                  - localMountPath
                  type: object
                  x-kubernetes-validations:
                  - message: "s3FilesConfig applies to an S3 Files access point only: remove it"
                    rule: "!has(self.s3FilesConfig) || self.arn.contains(':s3files:') || self.arn.contains('$(')"
                maxItems: 1
                type: array
              functionName:
                description: "The function's name in AWS. Default: metadata.name. It cannot change once the function exists."
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: must be a name of letters, digits, '-' and '_' (not an ARN)
                  rule: self.matches(r'^([A-Za-z0-9_-]+)$')
              functionScalingConfig:
                description: >-
                  Scaling limits on Managed Instances, for the current version. It implies
                  publish.
                properties:
                  maxExecutionEnvironments:
                    description: The most execution environments to have.
                    format: int32
                    maximum: 15000.0
                    minimum: 0.0
                    type: integer
                  minExecutionEnvironments:
                    description: The fewest execution environments to keep.
                    format: int32
                    maximum: 15000.0
                    minimum: 0.0
                    type: integer
                type: object
              handler:
                description: The entry point in a zip, such as app.handler.
                maxLength: 128
                type: string
                x-kubernetes-validations:
                - message: must be an entry point with no spaces, such as app.handler
                  rule: self.matches(r'^([^[:space:]]+)$')
              httpRoutes:
                description: Routes of HTTP APIs.
                items:
                  properties:
                    api:
                      description: The API, in the function's account and region.
                      properties:
                        id:
                          description: The id of an HTTP API that someone else manages.
                          maxLength: 80
                          type: string
                          x-kubernetes-validations:
                          - message: must be an API's id, such as a1b2c3d4e5
                            rule: self.contains('$(') || self.matches(r'^([a-z0-9]+)$')
                        name:
                          description: An HTTPAPI in this namespace.
                          maxLength: 253
                          type: string
                          x-kubernetes-validations:
                          - message: "must be the name of an object: lower-case letters, digits, '-' and '.'"
                            rule: self.matches(r'^([a-z0-9]([a-z0-9.-]*[a-z0-9])?)$')
                      type: object
                      x-kubernetes-validations:
                      - message: "write exactly one of: name, id"
                        rule: "(has(self.name) ? 1 : 0) + (has(self.id) ? 1 : 0) == 1"
                    authorizationScopes:
                      description: The token must have one of these scopes.
                      items:
                        type: string
                      maxItems: 32
                      type: array
                    authorizationType:
                      description: Who may call. It is required, and NONE makes the route public.
                      enum:
                      - AWS_IAM
                      - CUSTOM
                      - JWT
                      - NONE
                      type: string
                    authorizer:
                      description: The name of one of the HTTPAPI's authorizers.
                      maxLength: 128
                      minLength: 1
                      type: string
                    authorizerId:
                      description: The id of an authorizer that the API has.
                      maxLength: 80
                      minLength: 1
                      type: string
                    name:
                      description: Names this entry in status and ignoreChanges; AWS does not see it.
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: must be a name of letters, digits, '-' and '_'
                        rule: self.matches(r'^([A-Za-z0-9_-]+)$')
                    payloadFormatVersion:
                      description: "The shape of the event, in quotes. \"1.0\" is that of a REST API. Default: \"2.0\"."
                      enum:
                      - "1.0"
                      - "2.0"
                      type: string
                    routeKey:
                      description: A method and a path, such as GET /orders/{id} or ANY /{proxy+}, or $default.
                      maxLength: 256
                      type: string
                      x-kubernetes-validations:
                      - message: >-
                          must be a method in capitals, a space and a path in ASCII, such as GET
                          /orders/{id} or ANY /{proxy+}; or $default
                        rule: >-
                          self.contains('$(') ||
                          self.matches(r'^([$]default|(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|ANY) /[!-~]*)$')
                    timeoutInMillis:
                      description: "How long the API waits for the function. Default: 30000."
                      format: int32
                      maximum: 30000.0
                      minimum: 50.0
                      type: integer
                  required:
                  - api
                  - name
                  - routeKey
                  type: object
                  x-kubernetes-validations:
                  - message: "write authorizationType: JWT, AWS_IAM or CUSTOM, or NONE for a route that is open to all"
                    rule: has(self.authorizationType)
                  - message: "write authorizer or authorizerId with authorizationType: JWT or CUSTOM, and only with those"
                    rule: "!has(self.authorizationType) || (has(self.authorizer) || has(self.authorizerId)) == (self.authorizationType in ['JWT', 'CUSTOM'])"
                  - message: "authorizer names a JWT authorizer of the HTTPAPI in api.name: for any other, write authorizerId in its place"
                    rule: "!has(self.authorizer) || !has(self.authorizationType) || self.authorizationType in ['NONE', 'AWS_IAM'] || (has(self.api.name) && !has(self.authorizerId) && self.authorizationType == 'JWT')"
                  - message: "only a JWT has scopes: remove authorizationScopes"
                    rule: "!has(self.authorizationScopes) || !has(self.authorizationType) || self.authorizationType == 'JWT'"
                maxItems: 100
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              ignoreChanges:
                description: >-
                  Fields that are set at creation and then left to someone else, such as code,
                  memorySize, env[FLAG], aliases[live].version or eventSources[orders].enabled.
                items:
                  maxLength: 300
                  type: string
                  x-kubernetes-validations:
                  - message: >-
                      must be a top-level field of spec, such as code or memorySize, or a part such
                      as env[FLAG], aliases[live].version or schedules[nightly].enabled
                    rule: >-
                      self.matches(r'^(code|architectures|role|runtime|handler|description|timeout|memorySize|ephemeralStorage|env|kmsKeyArn|vpcConfig|deadLetterConfig|tracingConfig|layers|fileSystemConfigs|imageConfig|snapStart|loggingConfig|tenancyConfig|durableConfig|capacityProviderConfig|acceleratorConfig|runtimeConfig|tags|reservedConcurrentExecutions|codeSigningConfigArn|runtimeManagementConfig|recursiveLoop|functionScalingConfig|managedLogGroup|aliases|url|eventInvokeConfig|(permissions|snsSubscriptions|s3Notifications|httpRoutes)(\[[^]]+\])?|(eventSources|schedules|eventRules)(\[[^]]+\]([.]enabled)?)?|(env|tags)\[[^]]+\]|aliases\[[^]]+\]([.](version|provisionedConcurrentExecutions|url|eventInvokeConfig|(permissions|snsSubscriptions|s3Notifications|httpRoutes)(\[[^]]+\])?|(eventSources|schedules|eventRules)(\[[^]]+\]([.]enabled)?)?))?)$')
                maxItems: 200
                type: array
              imageConfig:
                description: Overrides of an image's own settings.
                properties:
                  command:
                    description: Replaces the image's CMD.
                    items:
                      type: string
                    maxItems: 1500
                    type: array
                  entryPoint:
                    description: Replaces the image's ENTRYPOINT.
                    items:
                      type: string
                    maxItems: 1500
                    type: array
                  workingDirectory:
                    description: Replaces the image's WORKDIR.
                    maxLength: 1000
                    type: string
                type: object
              interval:
                description: "The time between full checks. Default: the operator's --resync-interval."
                maxLength: 24
                type: string
                x-kubernetes-validations:
                - message: >-
                    must be a duration above zero in h, m and s, of up to 5 digits each, such as
                    30s or 1h30m
                  rule: self.matches(r'^(([0-9]{1,5}[hms])*[1-9][0-9]{0,4}[hms](0[ms])*)$')
              kmsKeyArn:
                description: >-
                  The KMS key that encrypts the variables. Lambda may not keep it while there are
                  none.
                maxLength: 2048
                type: string
                x-kubernetes-validations:
                - message: >-
                    must be the ARN of a KMS key (not of an alias), such as
                    arn:aws:kms:eu-west-1:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab
                  rule: >-
                    self.contains('$(') ||
                    self.matches(r'^(arn:aws[a-z-]*:kms:[a-z0-9-]+:[0-9]{12}:key/.+)$')
              layers:
                description: Layers, in the order in which they are unpacked.
                items:
                  properties:
                    arn:
                      description: A layer version.
                      maxLength: 2048
                      type: string
                      x-kubernetes-validations:
                      - message: >-
                          must be the ARN of a layer version, with its number, such as
                          arn:aws:lambda:eu-west-1:111122223333:layer:certs:4
                        rule: >-
                          self.contains('$(') ||
                          self.matches(r'^(arn:aws[a-z-]*:lambda:[a-z0-9-]+:[0-9]{12}:layer:[a-zA-Z0-9_-]+:[0-9]+)$')
                    name:
                      description: A LambdaLayer in this namespace. The function follows its current version.
                      maxLength: 253
                      type: string
                      x-kubernetes-validations:
                      - message: "must be the name of an object: lower-case letters, digits, '-' and '.'"
                        rule: self.matches(r'^([a-z0-9]([a-z0-9.-]*[a-z0-9])?)$')
                  type: object
                  x-kubernetes-validations:
                  - message: "write exactly one of: name, arn"
                    rule: "(has(self.name) ? 1 : 0) + (has(self.arn) ? 1 : 0) == 1"
                maxItems: 5
                type: array
              loggingConfig:
                description: >-
                  The format, levels and group of the logs. Left out on a durable function or on
                  Managed Instances, AWS's choice.
                properties:
                  applicationLogLevel:
                    description: "The least level of the function's own logs to keep. Default: INFO."
                    enum:
                    - TRACE
                    - DEBUG
                    - INFO
                    - WARN
                    - ERROR
                    - FATAL
                    type: string
                  logFormat:
                    description: "Default: Text."
                    enum:
                    - JSON
                    - Text
                    type: string
                  logGroup:
                    description: "Default: /aws/lambda/ and the function's name."
                    maxLength: 512
                    type: string
                    x-kubernetes-validations:
                    - message: must be a log group's name (not its ARN), such as /shop/orders
                      rule: self.contains('$(') || self.matches(r'^([A-Za-z0-9._/#-]+)$')
                  systemLogLevel:
                    description: "The least level of Lambda's logs to keep. Default: INFO."
                    enum:
                    - DEBUG
                    - INFO
                    - WARN
                    type: string
                type: object
                x-kubernetes-validations:
                - message: "log levels need JSON logs: add logFormat: JSON, or remove the levels"
                  rule: >-
                    (has(self.logFormat) && self.logFormat == 'JSON') ||
                    !(has(self.applicationLogLevel) || has(self.systemLogLevel))
              managedLogGroup:
                description: Creates and manages the log group that the function logs to.
                properties:
                  deletionPolicy:
                    description: "Whether the group and its logs are deleted with the function, or once the spec no longer names it. Default: Retain."
                    enum:
                    - Delete
                    - Retain
                    type: string
                  kmsKeyId:
                    description: The KMS key that encrypts new logs.
                    maxLength: 2048
                    type: string
                    x-kubernetes-validations:
                    - message: >-
                        must be the ARN of a KMS key (not of an alias), such as
                        arn:aws:kms:eu-west-1:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab
                      rule: >-
                        self.contains('$(') ||
                        self.matches(r'^(arn:aws[a-z-]*:kms:[a-z0-9-]+:[0-9]{12}:key/.+)$')
                  retentionInDays:
                    description: "Default: logs are kept for ever."
                    enum:
                    - 1
                    - 3
                    - 5
                    - 7
                    - 14
                    - 30
                    - 60
                    - 90
                    - 120
                    - 150
                    - 180
                    - 365
                    - 400
                    - 545
                    - 731
                    - 1096
                    - 1827
                    - 2192
                    - 2557
                    - 2922
                    - 3288
                    - 3653
                    format: int32
                    type: integer
                type: object
              managedRole:
                description: >-
                  Has the operator make the execution role, with the rights that the rest of the
                  spec needs and those that are named here. {} is enough.
                properties:
                  access:
                    description: What the function's code may read or write.
                    items:
                      properties:
                        allow:
                          description: read, write, or both. Neither implies the other.
                          items:
                            enum:
                            - read
                            - write
                            type: string
                          maxItems: 2
                          minItems: 1
                          type: array
                        resource:
                          description: >-
                            The ARN of a table, bucket or prefix, queue, topic, event bus, stream, secret,
                            parameter, key, function or state machine.
                          maxLength: 1024
                          type: string
                          x-kubernetes-validations:
                          - message: "must be an ARN, which starts with arn: and is ASCII with no space"
                            rule: self.contains('$(') || self.matches(r'^(arn:[!-~]+)$')
                      required:
                      - allow
                      - resource
                      type: object
                    maxItems: 64
                    type: array
                  managedPolicyArns:
                    description: >-
                      Managed policies to attach. IAM takes 10 on a role, unless that quota was
                      raised.
                    items:
                      maxLength: 2048
                      type: string
                      x-kubernetes-validations:
                      - message: >-
                          must be the ARN of a managed policy, such as
                          arn:aws:iam::aws:policy/CloudWatchLambdaInsightsExecutionRolePolicy
                        rule: >-
                          self.contains('$(') ||
                          self.matches(r'^(arn:aws[a-z-]*:iam::(aws|[0-9]{12}):policy/[!-~]+)$')
                    maxItems: 20
                    type: array
                  statements:
                    description: Rights that access cannot express, in IAM's own shape.
                    items:
                      properties:
                        action:
                          description: Actions, such as ses:SendEmail. They may have the wildcards * and ?.
                          items:
                            maxLength: 128
                            type: string
                            x-kubernetes-validations:
                            - message: must be a service and an action, such as ses:SendEmail
                              rule: self.contains('$(') || self.matches(r'^([*]|[A-Za-z0-9-]+:[A-Za-z0-9*?]+)$')
                          maxItems: 64
                          minItems: 1
                          type: array
                        condition:
                          additionalProperties:
                            additionalProperties:
                              nullable: true
                              x-kubernetes-preserve-unknown-fields: true
                            maxProperties: 16
                            nullable: true
                            type: object
                          description: Condition operators, each with its keys and their values, as in IAM.
                          maxProperties: 16
                          type: object
                        effect:
                          description: "Default: Allow."
                          enum:
                          - Allow
                          - Deny
                          type: string
                        resource:
                          description: ARNs, or *. They may have wildcards and policy variables.
                          items:
                            maxLength: 1024
                            type: string
                            x-kubernetes-validations:
                            - message: must be an ARN, which starts with arn:, or *
                              rule: self.contains('$(') || self.matches(r'^([*]|arn:.+)$')
                          maxItems: 32
                          minItems: 1
                          type: array
                        sid:
                          description: A label for whoever reads the manifest. IAM does not get it.
                          maxLength: 128
                          type: string
                      required:
                      - action
                      - resource
                      type: object
                    maxItems: 32
                    type: array
                type: object
              managementPolicy:
                description: Manage (the default), or Observe to report differences and write nothing.
                enum:
                - Manage
                - Observe
                type: string
              memorySize:
                description: "Memory in MB. Default: 128; on Managed Instances, AWS's choice."
                format: int32
                maximum: 32768.0
                minimum: 128.0
                type: integer
              outputs:
                description: Values for other objects.
                properties:
                  configMapName:
                    description: >-
                      A ConfigMap to create and keep, with a function's ARN, version and URLs, or an
                      API's id and URL.
                    maxLength: 253
                    type: string
                    x-kubernetes-validations:
                    - message: "must be the name of an object: lower-case letters, digits, '-' and '.'"
                      rule: self.matches(r'^([a-z0-9]([a-z0-9.-]*[a-z0-9])?)$')
                required:
                - configMapName
                type: object
              permissions:
                description: Who may invoke. Statements that this object never declared are left alone.
                items:
                  properties:
                    action:
                      description: "Default: lambda:InvokeFunction."
                      maxLength: 64
                      type: string
                      x-kubernetes-validations:
                      - message: must be an action of Lambda's, such as lambda:InvokeFunction
                        rule: self.matches(r'^((lambda:)?[*]|lambda:[a-zA-Z]+)$')
                    eventSourceToken:
                      description: The token that Alexa Smart Home must supply.
                      maxLength: 256
                      minLength: 1
                      type: string
                    functionUrlAuthType:
                      description: The authType that the URL must have, for the action lambda:InvokeFunctionUrl.
                      enum:
                      - AWS_IAM
                      - NONE
                      type: string
                    invokedViaFunctionUrl:
                      description: Allow lambda:InvokeFunction only through the URL.
                      type: boolean
                    principal:
                      description: >-
                        A service such as events.amazonaws.com, an account id in quotes, an IAM ARN, or
                        *.
                      maxLength: 2048
                      minLength: 1
                      type: string
                    principalOrgId:
                      description: The organization that the caller must belong to.
                      maxLength: 80
                      type: string
                      x-kubernetes-validations:
                      - message: must be an organization id, such as o-a1b2c3d4e5
                        rule: self.contains('$(') || self.matches(r'^(o-[a-z0-9]{10,32})$')
                    sourceAccount:
                      description: The account that the service must be acting for.
                      maxLength: 80
                      type: string
                      x-kubernetes-validations:
                      - message: must be an account id of 12 digits, in quotes
                        rule: self.contains('$(') || self.matches(r'^([0-9]{12})$')
                    sourceArn:
                      description: The resource that the service must be acting for.
                      maxLength: 1024
                      type: string
                      x-kubernetes-validations:
                      - message: "must be an ARN, which starts with arn: and is ASCII with no space"
                        rule: self.contains('$(') || self.matches(r'^(arn:[!-~]+)$')
                    statementId:
                      description: "Default: one that is made from the other fields."
                      maxLength: 100
                      type: string
                      x-kubernetes-validations:
                      - message: must be made of letters, digits, '-', '_' and '.'
                        rule: self.matches(r'^([A-Za-z0-9_.-]+)$')
                      - message: "ids that start with lambda-operator- are reserved: choose another, or leave it out"
                        rule: "!self.startsWith('lambda-operator-')"
                  required:
                  - principal
                  type: object
                maxItems: 64
                type: array
              progressDeadline:
                description: "How long the object may be unready before it is Stalled with ProgressDeadlineExceeded. A rollout's pause, or its wait for a promotion, starts the time afresh. Default: the operator's --default-progress-deadline."
                maxLength: 24
                type: string
                x-kubernetes-validations:
                - message: >-
                    must be a duration above zero in h, m and s, of up to 5 digits each, such as
                    30s or 1h30m
                  rule: self.matches(r'^(([0-9]{1,5}[hms])*[1-9][0-9]{0,4}[hms](0[ms])*)$')
              publish:
                description: >-
                  Publishes a version for each change of code or configuration. An alias with no
                  version implies it.
                type: boolean
              recursiveLoop:
                description: "Whether Lambda stops a function that invokes itself in a loop. Default: Terminate."
                enum:
                - Allow
                - Terminate
                type: string
              references:
                description: >-
                  Values from other objects in this namespace. $(refs.NAME), $(aws.accountId),
                  $(aws.region) and $(aws.partition) are expanded in free-form strings; $$( stands
                  for $( itself.
                items:
                  properties:
                    default:
                      description: >-
                        A text or a list to use while the kind, the object or the field is absent.
                        Without one, it is waited for.
                      x-kubernetes-preserve-unknown-fields: true
                    name:
                      description: What follows `refs.` in `$(refs.NAME)`.
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: must be a name of letters, digits, '-' and '_', such as QUEUE
                        rule: self.matches(r'^([A-Za-z_][A-Za-z0-9_-]*)$')
                    objectRef:
                      description: The field that holds the value.
                      properties:
                        apiVersion:
                          description: The object's API version.
                          maxLength: 320
                          type: string
                          x-kubernetes-validations:
                          - message: must be an API version, such as v1 or sqs.services.k8s.aws/v1alpha1
                            rule: self.matches(r'^(([a-z0-9.-]+/)?[a-z0-9]+)$')
                        fieldPath:
                          description: >-
                            The way to the field, such as status.ackResourceMetadata.arn, status.subnets[0]
                            or data[queue.arn].
                          maxLength: 512
                          type: string
                          x-kubernetes-validations:
                          - message: >-
                              must be a path such as status.atProvider.arn, status.subnets[0] or
                              data[queue.arn]
                            rule: self.matches(r'^([^\].\[]+([.][^\].\[]+|\[[^]]+\])*)$')
                        kind:
                          description: >-
                            The object's kind. One that is cluster-scoped must be in the operator's
                            --cluster-references.
                          maxLength: 63
                          type: string
                          x-kubernetes-validations:
                          - message: must be a kind, such as Queue
                            rule: self.matches(r'^([A-Z][A-Za-z0-9]*)$')
                        name:
                          description: The object's name, in this namespace unless its kind is cluster-scoped.
                          maxLength: 253
                          type: string
                          x-kubernetes-validations:
                          - message: "must be the name of an object: lower-case letters, digits, '-' and '.'"
                            rule: self.matches(r'^([a-z0-9]([a-z0-9.-]*[a-z0-9])?)$')
                      required:
                      - apiVersion
                      - fieldPath
                      - kind
                      - name
                      type: object
                      x-kubernetes-validations:
                      - message: "a reference cannot read a Secret, as its value may show in status: use env with secretKeyRef"
                        rule: self.kind != 'Secret' || self.apiVersion != 'v1'
                  required:
                  - name
                  - objectRef
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              region:
                description: "The function's region. Default: the account's, or the operator's. It cannot change once the function exists."
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be a region, such as eu-west-1
                  rule: self.matches(r'^([a-z]{2,4}(-[a-z]+)+-[0-9]+)$')
              reservedConcurrentExecutions:
                description: Concurrency set aside for the function, and its cap. 0 stops all invocations.
                format: int32
                minimum: 0.0
                type: integer
              role:
                description: The ARN of an execution role that exists. Write this or managedRole.
                maxLength: 2048
                type: string
                x-kubernetes-validations:
                - message: must be the ARN of an IAM role, such as arn:aws:iam::111122223333:role/my-role
                  rule: >-
                    self.contains('$(') ||
                    self.matches(r'^(arn:aws[a-z-]*:iam::[0-9]{12}:role/[!-~]+)$')
              runtime:
                description: The runtime of a zip, such as python3.13 or provided.al2023.
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: must be a runtime's identifier in lower case, such as python3.13 or nodejs22.x
                  rule: self.matches(r'^([a-z][a-z0-9._-]*)$')
              runtimeConfig:
                description: A customer-managed runtime. With it, runtime is custom or is left out.
                properties:
                  runtimeAlias:
                    description: The runtime's alias to follow.
                    maxLength: 128
                    minLength: 1
                    type: string
                  runtimeArn:
                    description: The customer-managed runtime.
                    maxLength: 2048
                    type: string
                    x-kubernetes-validations:
                    - message: >-
                        must be the ARN of a customer-managed runtime, such as
                        arn:aws:lambda:eu-west-1:111122223333:runtime/my-runtime
                      rule: >-
                        self.contains('$(') ||
                        self.matches(r'^(arn:aws[a-z-]*:lambda:[a-z0-9-]+:[0-9]{12}:runtime/.+)$')
                required:
                - runtimeAlias
                - runtimeArn
                type: object
              runtimeManagementConfig:
                description: >-
                  When a zip function gets a new runtime version. A published version keeps the
                  setting that it was published with.
                properties:
                  runtimeVersionArn:
                    description: The runtime version to stay on.
                    maxLength: 1024
                    type: string
                    x-kubernetes-validations:
                    - message: "must be an ARN, which starts with arn: and is ASCII with no space"
                      rule: self.contains('$(') || self.matches(r'^(arn:[!-~]+)$')
                  updateRuntimeOn:
                    description: When the function gets a new runtime version.
                    enum:
                    - Auto
                    - FunctionUpdate
                    - Manual
                    type: string
                required:
                - updateRuntimeOn
                type: object
                x-kubernetes-validations:
                - message: "write runtimeVersionArn with updateRuntimeOn: Manual, and only with it"
                  rule: (self.updateRuntimeOn == 'Manual') == has(self.runtimeVersionArn)
              s3Notifications:
                description: Notifications of S3 buckets. A bucket's other notifications are left alone.
                items:
                  properties:
                    bucket:
                      description: A bucket in the function's account and region.
                      maxLength: 255
                      type: string
                      x-kubernetes-validations:
                      - message: "must be a bucket's name alone, such as uploads: no s3:// and no ARN"
                        rule: self.contains('$(') || self.matches(r'^([A-Za-z0-9][A-Za-z0-9._-]{2,})$')
                    events:
                      description: The kinds of event, such as s3:ObjectCreated:*.
                      items:
                        maxLength: 64
                        type: string
                        x-kubernetes-validations:
                        - message: must be a kind of event, such as s3:ObjectCreated:* or s3:ObjectRemoved:Delete
                          rule: self.matches(r'^(s3:[A-Z][A-Za-z:*]+)$')
                      maxItems: 16
                      minItems: 1
                      type: array
                    name:
                      description: Names this entry in status and ignoreChanges; AWS does not see it.
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: must be a name of letters, digits, '-' and '_'
                        rule: self.matches(r'^([A-Za-z0-9_-]+)$')
                    prefix:
                      description: "How the keys start, with no wildcard, and encoded as in a URL. Default: any."
                      maxLength: 1024
                      type: string
                    suffix:
                      description: "How the keys end, likewise. Default: any."
                      maxLength: 1024
                      type: string
                  required:
                  - bucket
                  - events
                  - name
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              schedules:
                description: Schedules of EventBridge Scheduler.
                items:
                  properties:
                    deadLetterConfig:
                      description: Where the event goes after the last try.
                      properties:
                        arn:
                          description: A standard SQS queue in the function's region.
                          maxLength: 160
                          type: string
                          x-kubernetes-validations:
                          - message: >-
                              must be the ARN of a standard queue, such as
                              arn:aws:sqs:eu-west-1:111122223333:failed
                            rule: >-
                              self.contains('$(') ||
                              self.matches(r'^(arn:aws[a-z-]*:sqs:[a-z0-9-]+:[0-9]{12}:[A-Za-z0-9_-]+)$')
                      required:
                      - arn
                      type: object
                    description:
                      description: A description of the schedule. The operator's mark is put after it.
                      maxLength: 480
                      type: string
                    enabled:
                      description: "Default: true."
                      type: boolean
                    endDate:
                      description: It does not run after this time.
                      format: date-time
                      type: string
                    flexibleTimeWindow:
                      description: "Lets Scheduler run it somewhat late. Default: OFF."
                      properties:
                        maximumWindowInMinutes:
                          description: How late it may run.
                          format: int32
                          maximum: 1440.0
                          minimum: 1.0
                          type: integer
                        mode:
                          description: FLEXIBLE, or "OFF" in quotes.
                          enum:
                          - "OFF"
                          - FLEXIBLE
                          type: string
                      required:
                      - mode
                      type: object
                      x-kubernetes-validations:
                      - message: "write maximumWindowInMinutes with mode: FLEXIBLE, and only with it"
                        rule: has(self.maximumWindowInMinutes) == (self.mode == 'FLEXIBLE')
                    groupName:
                      description: "A schedule group that exists. Default: default."
                      maxLength: 64
                      type: string
                      x-kubernetes-validations:
                      - message: must be a name of letters, digits, '.', '-' and '_'
                        rule: self.matches(r'^([A-Za-z0-9._-]+)$')
                    input:
                      description: The event that the function gets, as JSON text.
                      maxLength: 8192
                      type: string
                    name:
                      description: Names this entry in status and ignoreChanges.
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: must be a name of letters, digits, '-' and '_'
                        rule: self.matches(r'^([A-Za-z0-9_-]+)$')
                    retryPolicy:
                      description: How an invocation that Lambda refuses is tried again.
                      properties:
                        maximumEventAgeInSeconds:
                          description: "For how long an event is tried. Default: 86400."
                          format: int32
                          maximum: 86400.0
                          minimum: 60.0
                          type: integer
                        maximumRetryAttempts:
                          description: "How often it is tried again. Default: 185."
                          format: int32
                          maximum: 185.0
                          minimum: 0.0
                          type: integer
                      type: object
                    roleArn:
                      description: "The role that Scheduler invokes the function as. Default: a managed role that may do nothing else."
                      maxLength: 600
                      type: string
                      x-kubernetes-validations:
                      - message: must be the ARN of an IAM role, such as arn:aws:iam::111122223333:role/my-role
                        rule: >-
                          self.contains('$(') ||
                          self.matches(r'^(arn:aws[a-z-]*:iam::[0-9]{12}:role/[!-~]+)$')
                    scheduleExpression:
                      description: >-
                        When it runs, such as cron(0 3 * * ? *), rate(5 minutes) or
                        at(2030-01-31T12:00:00).
                      maxLength: 256
                      type: string
                      x-kubernetes-validations:
                      - message: "must be rate(5 minutes) or the like, or cron(…) with six fields: minute, hour, day of month, month, day of week and year, with ? for one of the days; Unix's 0 3 * * * is cron(0 3 * * ? *), and its weekdays 1-5 are MON-FRI"
                        rule: >-
                          self.contains('$(') || self.matches(r'^(cron\(([^ ]+ ){5}[^
                          ]+\)|(rate|at)\(.+\))$')
                    scheduleExpressionTimezone:
                      description: "The time zone of the expression, such as Europe/Oslo. Default: UTC."
                      maxLength: 50
                      minLength: 1
                      type: string
                    scheduleName:
                      description: "The schedule's name in AWS. Default: lfn-, the function's name, this entry's, and a hash."
                      maxLength: 64
                      type: string
                      x-kubernetes-validations:
                      - message: must be a name of letters, digits, '.', '-' and '_'
                        rule: self.matches(r'^([A-Za-z0-9._-]+)$')
                    startDate:
                      description: It does not run before this time.
                      format: date-time
                      type: string
                  required:
                  - name
                  - scheduleExpression
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              snapStart:
                description: "SnapStart. Default: None."
                properties:
                  applyOn:
                    description: PublishedVersions takes a snapshot of each version as it is published.
                    enum:
                    - PublishedVersions
                    - None
                    type: string
                required:
                - applyOn
                type: object
              snsSubscriptions:
                description: Subscriptions to SNS topics.
                items:
                  properties:
                    filterPolicy:
                      description: "The messages to take, as an object such as {kind: [order]}. Default: all."
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    filterPolicyScope:
                      description: "What the filter looks at. Default: MessageAttributes."
                      enum:
                      - MessageAttributes
                      - MessageBody
                      type: string
                    name:
                      description: Names this entry in status and ignoreChanges; AWS does not see it.
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: must be a name of letters, digits, '-' and '_'
                        rule: self.matches(r'^([A-Za-z0-9_-]+)$')
                    redrivePolicy:
                      description: Where a message goes that SNS cannot hand to Lambda.
                      properties:
                        deadLetterTargetArn:
                          description: A standard SQS queue in the topic's region.
                          maxLength: 160
                          type: string
                          x-kubernetes-validations:
                          - message: >-
                              must be the ARN of a standard queue, such as
                              arn:aws:sqs:eu-west-1:111122223333:failed
                            rule: >-
                              self.contains('$(') ||
                              self.matches(r'^(arn:aws[a-z-]*:sqs:[a-z0-9-]+:[0-9]{12}:[A-Za-z0-9_-]+)$')
                      required:
                      - deadLetterTargetArn
                      type: object
                    topicArn:
                      description: A topic in any region or account.
                      maxLength: 340
                      type: string
                      x-kubernetes-validations:
                      - message: >-
                          must be the ARN of a standard topic, such as
                          arn:aws:sns:eu-west-1:111122223333:news; a FIFO topic reaches Lambda only through a queue in eventSources
                        rule: >-
                          self.contains('$(') ||
                          self.matches(r'^(arn:aws[a-z-]*:sns:[a-z0-9-]+:[0-9]{12}:[A-Za-z0-9_-]+)$')
                  required:
                  - name
                  - topicArn
                  type: object
                  x-kubernetes-validations:
                  - message: "filterPolicyScope says what filterPolicy is about: add that, or remove it"
                    rule: "!has(self.filterPolicyScope) || has(self.filterPolicy)"
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              suspend:
                description: Makes no AWS call for this object while true. Deleting the function waits, too.
                type: boolean
              tags:
                additionalProperties:
                  maxLength: 256
                  type: string
                  x-kubernetes-validations:
                  - message: "must be made of letters, digits, spaces or _ . : / = + - @"
                    rule: self.contains('$(') || self.matches(r'^([\pL\pZ\pN_.:/=+@-]*)$')
                description: Tags. Those that this object never declared are left alone.
                maxProperties: 49
                type: object
                x-kubernetes-validations:
                - message: "each tag key must be 1 to 128 letters, digits, spaces or _ . : / = + - @"
                  rule: self.all(key, size(key) <= 128 && key.matches(r'^[\pL\pZ\pN_.:/=+@-]+$'))
                - message: "keys that start with aws: or lambda-operator.dev/ are reserved: choose another"
                  rule: self.all(key, !key.matches('^((?i)aws:|lambda-operator[.]dev/)'))
              tenancyConfig:
                description: Tenant isolation. It is fixed when the function is created.
                properties:
                  tenantIsolationMode:
                    description: PER_TENANT gives each tenant its own execution environments.
                    enum:
                    - PER_TENANT
                    type: string
                required:
                - tenantIsolationMode
                type: object
              timeout:
                description: "The seconds that an invocation may take. Default: 3."
                format: int32
                maximum: 5400.0
                minimum: 1.0
                type: integer
              tracingConfig:
                description: "X-Ray tracing. Default: PassThrough."
                properties:
                  mode:
                    description: Active samples requests with X-Ray; PassThrough follows the caller.
                    enum:
                    - Active
                    - PassThrough
                    type: string
                required:
                - mode
                type: object
              url:
                description: An HTTPS endpoint.
                properties:
                  authType:
                    description: NONE makes it public, with the two statements that this needs.
                    enum:
                    - AWS_IAM
                    - NONE
                    type: string
                  cors:
                    description: Cross-origin requests.
                    properties:
                      allowCredentials:
                        description: Allow cookies and other credentials.
                        type: boolean
                      allowHeaders:
                        description: Headers that requests may have.
                        items:
                          type: string
                        maxItems: 100
                        type: array
                      allowMethods:
                        description: Methods that requests may have, or *.
                        items:
                          maxLength: 16
                          type: string
                          x-kubernetes-validations:
                          - message: must be a method such as GET, or *; Lambda answers OPTIONS itself
                            rule: self.matches(r'^([*]|[A-Za-z]{1,6})$')
                        maxItems: 6
                        type: array
                      allowOrigins:
                        description: Origins that may call, or *.
                        items:
                          type: string
                        maxItems: 100
                        type: array
                      exposeHeaders:
                        description: Headers of the response that scripts may read.
                        items:
                          type: string
                        maxItems: 100
                        type: array
                      maxAge:
                        description: The seconds for which browsers may keep the answer to a preflight request.
                        format: int32
                        maximum: 86400.0
                        minimum: 0.0
                        type: integer
                    type: object
                  invokeMode:
                    description: "Default: BUFFERED."
                    enum:
                    - BUFFERED
                    - RESPONSE_STREAM
                    type: string
                required:
                - authType
                type: object
              versionHistoryLimit:
                description: "How many of the operator's newest versions to keep, besides those in use. Default: all."
                format: int32
                minimum: 1.0
                type: integer
              vpcConfig:
                description: The VPC to run in.
                properties:
                  ipv6AllowedForDualStack:
                    description: "Allow outbound IPv6 on dual-stack subnets. Default: false."
                    type: boolean
                  securityGroupIds:
                    description: The security groups. Their order does not matter.
                    items:
                      maxLength: 64
                      type: string
                      x-kubernetes-validations:
                      - message: must be a security group id, such as sg-0123456789abcdef0
                        rule: self.contains('$(') || self.matches(r'^(sg-[0-9a-zA-Z]+)$')
                    maxItems: 5
                    type: array
                  subnetIds:
                    description: The subnets to run in. Their order does not matter.
                    items:
                      maxLength: 64
                      type: string
                      x-kubernetes-validations:
                      - message: must be a subnet id, such as subnet-0123456789abcdef0
                        rule: self.contains('$(') || self.matches(r'^(subnet-[0-9a-z]+)$')
                    maxItems: 16
                    type: array
                type: object
                x-kubernetes-validations:
                - message: write both subnetIds and securityGroupIds, or leave vpcConfig out
                  rule: >-
                    (has(self.subnetIds) && size(self.subnetIds) > 0) ==
                    (has(self.securityGroupIds) && size(self.securityGroupIds) > 0)
            type: object
            x-kubernetes-validations:
            - message: "write either role, with the ARN of an execution role, or managedRole: {} to have one made"
              rule: has(self.role) != has(self.managedRole)
            - message: "write code, with one of s3, image, inline, configMap or sourceRef; for an existing function whose code is deployed elsewhere, write ignoreChanges: [code]; for one with the annotation lambda-operator.dev/source, run lambda-operator package first"
              rule: has(self.code) || (has(self.ignoreChanges) && 'code' in self.ignoreChanges)
            - message: "a zip needs runtime and handler, such as runtime: python3.13 and handler: app.handler"
              rule: "!has(self.code) || has(self.code.image) || (has(self.handler) && (has(self.runtime) || has(self.runtimeConfig)))"
            - message: "remove runtime, which an image does not take: the image brings its own"
              rule: "!has(self.code) || !has(self.code.image) || !has(self.runtime)"
            - message: "remove runtimeConfig, which an image does not take: the image brings its own runtime"
              rule: "!has(self.code) || !has(self.code.image) || !has(self.runtimeConfig)"
            - message: "remove runtimeManagementConfig, which an image does not take: the image brings its own runtime"
              rule: "!has(self.code) || !has(self.code.image) || !has(self.runtimeManagementConfig)"
            - message: "functionScalingConfig is for Managed Instances: add capacityProviderConfig, or write reservedConcurrentExecutions"
              rule: "!has(self.functionScalingConfig) || has(self.capacityProviderConfig)"
            - message: "remove handler, which an image does not take: write imageConfig.command"
              rule: "!has(self.code) || !has(self.code.image) || !has(self.handler)"
            - message: "remove codeSigningConfigArn, which an image does not take: Lambda verifies zips only"
              rule: "!has(self.code) || !has(self.code.image) || !has(self.codeSigningConfigArn)"
            - message: "an image takes no layers: remove them and build their files into the image"
              rule: "!has(self.code) || !has(self.code.image) || !has(self.layers) || size(self.layers) == 0"
            - message: "imageConfig applies to code.image only: remove it"
              rule: "!has(self.imageConfig) || !has(self.code) || has(self.code.image)"
            - message: "an accelerator needs Managed Instances: add capacityProviderConfig"
              rule: "!has(self.acceleratorConfig) || has(self.capacityProviderConfig)"
            - message: timeout must be at most 1800 seconds, or 5400 with capacityProviderConfig
              rule: "!has(self.timeout) || self.timeout <= 1800 || has(self.capacityProviderConfig)"
            - message: ephemeralStorage.size must be at most 10240 MB, or 32768 with acceleratorConfig
              rule: "!has(self.ephemeralStorage) || self.ephemeralStorage.size <= 10240 || has(self.acceleratorConfig)"
          status:
            description: What AWS last confirmed.
            properties:
              aliases:
                description: The declared aliases that exist.
                items:
                  properties:
                    additionalVersionWeights:
                      additionalProperties:
                        format: double
                        type: number
                      description: A second version, and its share of the traffic.
                      type: object
                    name:
                      description: The alias's name.
                      type: string
                    shortDigest:
                      description: >-
                        The first 12 hex digits of the digest of that version's code, if versions are
                        published.
                      type: string
                    upToDate:
                      description: Whether it points where the spec asks.
                      type: boolean
                    url:
                      description: The alias's URL.
                      type: string
                    version:
                      description: The version that it points to.
                      type: string
                  type: object
                type: array
              codeSha256:
                description: The digest of the code that AWS has confirmed, as AWS spells it.
                type: string
              conditions:
                description: Ready and its parts; Reconciling or Stalled while there is work or a problem.
                items:
                  description: >-
                    Condition contains details for one aspect of the current state of this API
                    Resource.
                  properties:
                    lastTransitionTime:
                      description: >-
                        lastTransitionTime is the last time the condition transitioned from one status
                        to another. This should be when the underlying condition changed. If that is not
                        known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: >-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      type: string
                    observedGeneration:
                      description: >-
                        observedGeneration represents the .metadata.generation that the condition was
                        set based upon. For instance, if .metadata.generation is currently 12, but the
                        .status.conditions[x].observedGeneration is 9, the condition is out of date with
                        respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: >-
                        reason contains a programmatic identifier indicating the reason for the
                        condition's last transition. Producers of specific condition types may define expected
                        values and meanings for this field, and whether the values are considered a
                        guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              functionArn:
                description: The function's ARN.
                type: string
              history:
                description: The last 10 releases, newest first.
                items:
                  properties:
                    aliases:
                      description: What became of it at each alias that follows.
                      items:
                        properties:
                          name:
                            description: The alias's name.
                            type: string
                          outcome:
                            description: >-
                              RollingOut, Rejected or Abandoned if it has not had all traffic. Serving while
                              it has, and then Superseded, Reverted or RolledBack.
                            type: string
                        type: object
                      type: array
                    at:
                      description: When the operator first saw it.
                      format: date-time
                      type: string
                    changed:
                      description: >-
                        The fields in which it differs from the release before, spelled as in
                        ignoreChanges.
                      items:
                        type: string
                      type: array
                    codeSha256:
                      description: The digest of its code, as AWS spells it.
                      type: string
                    source:
                      description: Where that code came from.
                      properties:
                        artifactDigest:
                          description: The digest of the Flux source's whole artifact.
                          type: string
                        etag:
                          description: The S3 object's ETag.
                          type: string
                        expired:
                          description: The artifact is no longer there. The function still runs it.
                          type: boolean
                        imageDigest:
                          description: The digest that the image URI resolved to, which may be that of an index.
                          type: string
                        revision:
                          description: The revision of the Flux source.
                          type: string
                        uri:
                          description: "The place that the spec named: an S3 or image URI, `inline`, or a kind, name and path."
                          type: string
                        version:
                          description: The S3 object version.
                          type: string
                      type: object
                    version:
                      description: Its version, or $LATEST for a function that publishes none.
                      type: string
                  type: object
                type: array
              inventory:
                description: >-
                  What the operator manages or has set out to change. It records intent, and is
                  never evidence of success.
                properties:
                  changed:
                    description: >-
                      The fields that updates have changed since the last release, if none is
                      published.
                    items:
                      type: string
                    type: array
                  claims:
                    description: What this object manages besides code and configuration, and so may remove.
                    items:
                      properties:
                        id:
                          description: What AWS knows it by, where the path does not say.
                          type: string
                        path:
                          description: What is claimed, spelled as in ignoreChanges.
                          type: string
                      type: object
                    type: array
                  creatingSince:
                    description: When its creation was asked for, until AWS shows it working.
                    format: date-time
                    type: string
                  credentials:
                    description: "The credentials with which it was last reached: `AWSAccount/<name>`, or `operator`."
                    type: string
                  handled:
                    description: The last requests to promote, abort, retry and roll back that were acted on.
                    properties:
                      abort:
                        description: lambda-operator.dev/abort
                        type: string
                      promote:
                        description: lambda-operator.dev/promote
                        type: string
                      retry:
                        description: lambda-operator.dev/retry
                        type: string
                      rollback:
                        description: lambda-operator.dev/rollback
                        type: string
                    type: object
                  hashed:
                    description: The S3 object that was last downloaded and hashed.
                    properties:
                      object:
                        description: The object, with its version and ETag.
                        type: string
                      sha256:
                        description: Its SHA-256, in base64.
                        type: string
                    type: object
                  ignored:
                    description: For each of those that applied to nothing, why.
                    properties:
                      abort:
                        description: lambda-operator.dev/abort
                        type: string
                      promote:
                        description: lambda-operator.dev/promote
                        type: string
                      retry:
                        description: lambda-operator.dev/retry
                        type: string
                      rollback:
                        description: lambda-operator.dev/rollback
                        type: string
                    type: object
                  keptVersions:
                    description: The versions beyond the history limit that AWS has refused to delete.
                    items:
                      properties:
                        message:
                          description: AWS's refusal.
                          type: string
                        version:
                          description: The version's number.
                          type: string
                      type: object
                    type: array
                  location:
                    description: Where it is in AWS.
                    properties:
                      accountId:
                        description: The AWS account.
                        type: string
                      name:
                        description: The name in AWS.
                        maxLength: 256
                        type: string
                      region:
                        description: The region.
                        maxLength: 64
                        type: string
                    type: object
                  mayLackClaims:
                    description: The function may have triggers in other services whose claims were lost.
                    type: boolean
                  outputs:
                    description: The ConfigMap that holds the outputs.
                    type: string
                  paused:
                    description: The function had the tag lambda-operator.dev/paused when it was last read.
                    type: boolean
                  roles:
                    description: The managed roles that this object has made, or is about to make.
                    items:
                      properties:
                        arn:
                          description: The role's ARN.
                          type: string
                        changedAt:
                          description: When it was last written to.
                          format: date-time
                          type: string
                        deleteAfter:
                          description: When it may be deleted, now that its function is gone.
                          format: date-time
                          type: string
                        hasMore:
                          description: It still had rights then that the spec no longer needs.
                          type: boolean
                        networkUntil:
                          description: Until when it keeps the rights with which Lambda deletes network interfaces.
                          format: date-time
                          type: string
                        policies:
                          description: The managed policies that this object has attached to it.
                          items:
                            type: string
                          type: array
                        removed:
                          description: That write was its deletion.
                          type: boolean
                        rights:
                          description: A hash of the rights that it had then.
                          type: string
                        satisfies:
                          description: A hash of what was asked of it, while IAM has last shown it to have all of that.
                          type: string
                        written:
                          description: >-
                            A hash of what that write has left, from when IAM has accepted it until it
                            shows it.
                          type: string
                      type: object
                    type: array
                  rollouts:
                    description: The rollouts that are under way, or were rejected.
                    items:
                      description: The state of one rollout. It is stored data, like the rest of the status.
                      properties:
                        alias:
                          description: The alias.
                          type: string
                        aliasRevision:
                          description: >-
                            The alias's RevisionId as it was last read, with which one write can take the
                            share away.
                          type: string
                        backTo:
                          description: >-
                            The earlier version that the alias goes back to, for a rollback or on the way
                            to a revert.
                          type: string
                        began:
                          description: >-
                            When it reached the first step. An alarm that has rung since then rejects the
                            version.
                          format: date-time
                          type: string
                        envSources:
                          description: A hash of where the spec takes each variable from. It covers no value.
                          type: string
                        rejected:
                          description: Why the version was rejected.
                          type: string
                        rejectedAt:
                          description: >-
                            The generation and code that it was rejected at, by which it is known if it is
                            deleted.
                          type: string
                        rejectedBy:
                          description: What rejected it, as the label cause of lambda_operator_rollbacks_total.
                          type: string
                        retried:
                          description: It began with a retry, so older metrics of the version are not its own.
                          type: boolean
                        rolledBackFor:
                          description: >-
                            A hash of the value of lambda-operator.dev/rollback that this alias has acted
                            on.
                          type: string
                        since:
                          description: When AWS first showed that step's share.
                          format: date-time
                          type: string
                        step:
                          description: >-
                            The step that it is at, from 1. 0 is before the first; beyond the last, it gets
                            all traffic.
                          format: int32
                          type: integer
                        tested:
                          description: The smoke test has passed.
                          type: boolean
                        unwatched:
                          description: The time of this step in which the alarms or metrics could not be read.
                          properties:
                            seconds:
                              description: The length of the spells that are over. The step's pause ends that much later.
                              format: int64
                              type: integer
                            since:
                              description: When the present spell began.
                              format: date-time
                              type: string
                          type: object
                        version:
                          description: The new version.
                          type: string
                      type: object
                    type: array
                  unconfirmed:
                    description: >-
                      Fields that a failed update carried. AWS may show values for them that do not
                      run.
                    items:
                      type: string
                    type: array
                  unowned:
                    description: Its owner tag did not name this object when it was last read.
                    type: boolean
                  update:
                    description: The update whose outcome has not been seen.
                    properties:
                      afterRevision:
                        description: >-
                          The function's RevisionId before the update. While AWS shows it, the update has
                          not arrived.
                        type: string
                      fields:
                        description: The fields that the update carries.
                        items:
                          type: string
                        type: array
                    type: object
                type: object
              lastHandledReconcileAt:
                description: >-
                  The last value of the annotation reconcile.fluxcd.io/requestedAt that was acted
                  on.
                type: string
              observedGeneration:
                description: The generation that this status describes; -1 before the first check.
                format: int64
                type: integer
              pendingChanges:
                description: The fields that still differ from AWS, spelled as in ignoreChanges.
                items:
                  type: string
                type: array
              progressingSince:
                description: When the time began that counts towards the progress deadline, if there is one.
                format: date-time
                type: string
              region:
                description: The function's region.
                type: string
              roleArn:
                description: The ARN of its managed role, once IAM has shown that.
                type: string
              rollout:
                description: Where each rollout stands, in a few words.
                type: string
              serving:
                description: "What callers get: the version and code of each alias, or else of the function."
                type: string
              servingUrl:
                description: The function's URL, or else that of the first alias that has one.
                type: string
              shortDigest:
                description: The first 12 hex digits of that digest.
                type: string
              source:
                description: Where that code came from. Absent when it did not come from this spec.
                properties:
                  artifactDigest:
                    description: The digest of the Flux source's whole artifact.
                    type: string
                  etag:
                    description: The S3 object's ETag.
                    type: string
                  expired:
                    description: The artifact is no longer there. The function still runs it.
                    type: boolean
                  imageDigest:
                    description: The digest that the image URI resolved to, which may be that of an index.
                    type: string
                  revision:
                    description: The revision of the Flux source.
                    type: string
                  uri:
                    description: "The place that the spec named: an S3 or image URI, `inline`, or a kind, name and path."
                    type: string
                  version:
                    description: The S3 object version.
                    type: string
                type: object
              state:
                description: The function's State in Lambda.
                type: string
              url:
                description: The function's URL.
                type: string
              version:
                description: The version that holds the confirmed code and configuration.
                type: string
              warnings:
                description: >-
                  What is worth knowing though it does not make the function unready, such as an
                  event source that Lambda cannot reach.
                items:
                  type: string
                type: array
            type: object
            default:
              observedGeneration: -1
          metadata:
            type: object
            properties:
              name:
                type: string
                maxLength: 253
        required:
        - spec
        title: LambdaFunction
        type: object
        x-kubernetes-validations:
        - rule: >-
            has(self.spec.functionName) || (size(self.metadata.name) <= 64 &&
            !self.metadata.name.contains('.'))
          message: "metadata.name is over 64 characters or has a '.', so it cannot be the name in AWS: write spec.functionName"
        - rule: "!(has(oldSelf.status) && has(oldSelf.status.inventory) && has(oldSelf.status.inventory.location) && has(oldSelf.status.functionArn)) || (has(self.spec.functionName) ? self.spec.functionName : self.metadata.name) == (has(oldSelf.spec.functionName) ? oldSelf.spec.functionName : oldSelf.metadata.name) || (has(self.spec.functionName) ? self.spec.functionName : self.metadata.name) == oldSelf.status.inventory.location.name"
          message: "functionName cannot change, as Lambda cannot rename: create a second object with the new name, then delete this one"
        - rule: "!(has(oldSelf.status) && has(oldSelf.status.inventory) && has(oldSelf.status.inventory.location) && has(oldSelf.status.functionArn)) || !has(self.spec.region) || self.spec.region == oldSelf.status.inventory.location.region || (has(oldSelf.spec.region) && self.spec.region == oldSelf.spec.region)"
          message: "region cannot change, as Lambda cannot move things: create a second object in the new region, then delete this one"
        - rule: >-
            (!has(self.spec.code) || !has(oldSelf.spec.code) || has(self.spec.code.image)
            == has(oldSelf.spec.code.image)) || !(has(oldSelf.status) &&
            has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c, c.type == 'Ready' && c.status ==
            'True')) || (has(self.spec.ignoreChanges) && 'code' in self.spec.ignoreChanges)
            || (has(oldSelf.spec.ignoreChanges) && 'code' in oldSelf.spec.ignoreChanges)
          message: "Lambda cannot turn a zip function into an image function, or the reverse: create a LambdaFunction with another functionName, move callers to it, then delete this one"
        - rule: >-
            (has(self.spec.tenancyConfig) == has(oldSelf.spec.tenancyConfig)) ||
            !(has(oldSelf.status) && has(oldSelf.status.conditions) &&
            oldSelf.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')) || (has(self.spec.ignoreChanges) &&
            'tenancyConfig' in self.spec.ignoreChanges) || (has(oldSelf.spec.ignoreChanges)
            && 'tenancyConfig' in oldSelf.spec.ignoreChanges)
          message: "Lambda cannot add or remove tenancyConfig on a function that exists: create a LambdaFunction with another functionName, move callers to it, then delete this one"
        - rule: >-
            (has(self.spec.durableConfig) == has(oldSelf.spec.durableConfig)) ||
            !(has(oldSelf.status) && has(oldSelf.status.conditions) &&
            oldSelf.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')) || (has(self.spec.ignoreChanges) &&
            'durableConfig' in self.spec.ignoreChanges) || (has(oldSelf.spec.ignoreChanges)
            && 'durableConfig' in oldSelf.spec.ignoreChanges)
          message: "Lambda cannot add or remove durableConfig on a function that exists: create a LambdaFunction with another functionName, move callers to it, then delete this one"
        - rule: >-
            (has(self.spec.capacityProviderConfig) ==
            has(oldSelf.spec.capacityProviderConfig)) || !(has(oldSelf.status) && has(oldSelf.status.conditions) &&
            oldSelf.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')) ||
            (has(self.spec.ignoreChanges) && 'capacityProviderConfig' in self.spec.ignoreChanges) ||
            (has(oldSelf.spec.ignoreChanges) && 'capacityProviderConfig' in
            oldSelf.spec.ignoreChanges)
          message: "Lambda cannot add or remove capacityProviderConfig on a function that exists: create a LambdaFunction with another functionName, move callers to it, then delete this one"
        - rule: >-
            (has(self.spec.acceleratorConfig) || !(has(oldSelf.spec.acceleratorConfig))) ||
            !(has(oldSelf.status) && has(oldSelf.status.conditions) &&
            oldSelf.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')) ||
            (has(self.spec.ignoreChanges) && 'acceleratorConfig' in self.spec.ignoreChanges) ||
            (has(oldSelf.spec.ignoreChanges) && 'acceleratorConfig' in oldSelf.spec.ignoreChanges)
          message: "Lambda documents no way to clear acceleratorConfig: keep it, or create a LambdaFunction with another functionName, move callers to it, then delete this one"
        - rule: >-
            (has(self.spec.capacityProviderConfig) &&
            has(self.spec.capacityProviderConfig.lambdaManagedInstancesCapacityProviderConfig) &&
            has(self.spec.capacityProviderConfig.lambdaManagedInstancesCapacityProviderConfig.perExecutionEnvironmentMaxConcurrency) || !(has(oldSelf.spec.capacityProviderConfig) && has(oldSelf.spec.capacityProviderConfig.lambdaManagedInstancesCapacityProviderConfig) && has(oldSelf.spec.capacityProviderConfig.lambdaManagedInstancesCapacityProviderConfig.perExecutionEnvironmentMaxConcurrency))) || !(has(oldSelf.status) && has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')) || (has(self.spec.ignoreChanges) && 'capacityProviderConfig' in self.spec.ignoreChanges) || (has(oldSelf.spec.ignoreChanges) && 'capacityProviderConfig' in oldSelf.spec.ignoreChanges)
          message: "Lambda documents no way to clear capacityProviderConfig.lambdaManagedInstancesCapacityProviderConfig.perExecutionEnvironmentMaxConcurrency: keep it, or create a LambdaFunction with another functionName, move callers to it, then delete this one"
        - rule: >-
            (has(self.spec.capacityProviderConfig) &&
            has(self.spec.capacityProviderConfig.lambdaManagedInstancesCapacityProviderConfig) &&
            has(self.spec.capacityProviderConfig.lambdaManagedInstancesCapacityProviderConfig.executionEnvironmentMemoryGibPerVcpu) || !(has(oldSelf.spec.capacityProviderConfig) && has(oldSelf.spec.capacityProviderConfig.lambdaManagedInstancesCapacityProviderConfig) && has(oldSelf.spec.capacityProviderConfig.lambdaManagedInstancesCapacityProviderConfig.executionEnvironmentMemoryGibPerVcpu))) || !(has(oldSelf.status) && has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')) || (has(self.spec.ignoreChanges) && 'capacityProviderConfig' in self.spec.ignoreChanges) || (has(oldSelf.spec.ignoreChanges) && 'capacityProviderConfig' in oldSelf.spec.ignoreChanges)
          message: "Lambda documents no way to clear capacityProviderConfig.lambdaManagedInstancesCapacityProviderConfig.executionEnvironmentMemoryGibPerVcpu: keep it, or create a LambdaFunction with another functionName, move callers to it, then delete this one"
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: lambdalayers.lambda-operator.dev
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: lambda-operator.dev
  names:
    categories:
    - lambda
    kind: LambdaLayer
    plural: lambdalayers
    singular: lambdalayer
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.shortDigest
      name: Code
      type: string
    - jsonPath: .status.version
      name: Version
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.region
      name: Region
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: An AWS Lambda layer, which gets a new version whenever its content changes.
        properties:
          spec:
            description: What the layer's current version should be.
            properties:
              accountRef:
                description: "The AWSAccount whose credentials and grants apply. Default: the operator's own credentials."
                properties:
                  name:
                    description: The object's name.
                    maxLength: 253
                    type: string
                    x-kubernetes-validations:
                    - message: "must be the name of an object: lower-case letters, digits, '-' and '.'"
                      rule: self.matches(r'^([a-z0-9]([a-z0-9.-]*[a-z0-9])?)$')
                required:
                - name
                type: object
              code:
                description: The content, from exactly one source other than image.
                properties:
                  configMap:
                    description: >-
                      A ConfigMap in this namespace whose keys are the files. One whose only key
                      holds a zip is deployed as it is.
                    properties:
                      name:
                        description: The object's name.
                        maxLength: 253
                        type: string
                        x-kubernetes-validations:
                        - message: "must be the name of an object: lower-case letters, digits, '-' and '.'"
                          rule: self.matches(r'^([a-z0-9]([a-z0-9.-]*[a-z0-9])?)$')
                    required:
                    - name
                    type: object
                  image:
                    description: A container image in ECR, in the function's region.
                    properties:
                      uri:
                        description: The image, by tag or by digest. A tag is looked up again at each check.
                        maxLength: 1024
                        type: string
                        x-kubernetes-validations:
                        - message: >-
                            must be an image in a private ECR repository, such as
                            111122223333.dkr.ecr.eu-west-1.amazonaws.com/orders:v1; Lambda runs images from nowhere else
                          rule: >-
                            self.contains('$(') ||
                            self.matches(r'^([0-9]{12}[.]dkr[.-]ecr(-fips)?[.][a-z0-9-]+[.][a-z.]+/[a-z0-9._/-]+(:[A-Za-z0-9_][A-Za-z0-9._-]*)?(@sha256:[0-9a-f]{64})?)$')
                    required:
                    - uri
                    type: object
                  inline:
                    additionalProperties:
                      type: string
                    description: Text files by their path in the zip.
                    maxProperties: 500
                    minProperties: 1
                    type: object
                    x-kubernetes-validations:
                    - message: "each path must stay inside the zip: write it like lib/util.py, with no leading or trailing '/', no '.' or '..' and no backslash"
                      rule: >-
                        self.all(path, path.matches(r'^[^/\\[:cntrl:]]+(/[^/\\[:cntrl:]]+)*$') &&
                        !path.matches(r'(^|/)[.][.]?(/|$)'))
                  s3:
                    description: A zip in S3.
                    properties:
                      bucket:
                        description: The bucket's name.
                        maxLength: 63
                        type: string
                        x-kubernetes-validations:
                        - message: "must be a bucket's name alone, such as my-artifacts: no s3://, no ARN and no path"
                          rule: >-
                            self.contains('$(') ||
                            self.matches(r'^([0-9A-Za-z][0-9A-Za-z._-]+[0-9A-Za-z])$')
                      key:
                        description: The object's key.
                        maxLength: 1024
                        minLength: 1
                        type: string
                      version:
                        description: "The object version to deploy. Default: whichever is current at each check."
                        maxLength: 1024
                        minLength: 1
                        type: string
                    required:
                    - bucket
                    - key
                    type: object
                  s3ObjectStorageMode:
                    description: >-
                      COPY (the default) has Lambda keep its own copy of the object. REFERENCE has it
                      read the object from your bucket, which must be versioned.
                    enum:
                    - COPY
                    - REFERENCE
                    type: string
                  sha256:
                    description: >-
                      The SHA-256 that the artifact must have; one that differs is not deployed.
                      Written as hex, `sha256:` and hex, base64, or base64 of the hex text.
                    maxLength: 96
                    type: string
                    x-kubernetes-validations:
                    - message: "must be a SHA-256 digest: 64 hex digits as sha256sum prints them (with or without 'sha256:'), or base64 as in CodeSha256"
                      rule: >-
                        self.contains('$(') ||
                        self.matches(r'^((sha256:)?[0-9a-fA-F]{64}|[A-Za-z0-9+/]{42}[AEIMQUYcgkosw048]=|([MNOQRYZ][DEGTUWjkmz02][A-Za-z0-9]{2}){21}[MNOQRYZ][AQgw]==)$')
                  sourceKmsKeyArn:
                    description: The KMS key that encrypts the zip at rest.
                    maxLength: 2048
                    type: string
                    x-kubernetes-validations:
                    - message: >-
                        must be the ARN of a KMS key (not of an alias), such as
                        arn:aws:kms:eu-west-1:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab
                      rule: >-
                        self.contains('$(') ||
                        self.matches(r'^(arn:aws[a-z-]*:kms:[a-z0-9-]+:[0-9]{12}:key/.+)$')
                  sourceRef:
                    description: A Flux source in this namespace.
                    properties:
                      kind:
                        description: The source's kind.
                        enum:
                        - GitRepository
                        - OCIRepository
                        - Bucket
                        - ExternalArtifact
                        type: string
                      name:
                        description: The source's name.
                        maxLength: 253
                        type: string
                        x-kubernetes-validations:
                        - message: "must be the name of an object: lower-case letters, digits, '-' and '.'"
                          rule: self.matches(r'^([a-z0-9]([a-z0-9.-]*[a-z0-9])?)$')
                      path:
                        description: "A folder to zip, or a zip to take. Default: the whole artifact."
                        maxLength: 1024
                        type: string
                        x-kubernetes-validations:
                        - message: "the path must stay inside the artifact: write it like functions/orders, with no leading '/' and no '..'"
                          rule: "!self.matches('^/|(^|/)[.][.](/|$)')"
                    required:
                    - kind
                    - name
                    type: object
                type: object
                x-kubernetes-validations:
                - message: "write exactly one of: s3, image, inline, configMap, sourceRef"
                  rule: "(has(self.s3) ? 1 : 0) + (has(self.image) ? 1 : 0) + (has(self.inline) ? 1 : 0) + (has(self.configMap) ? 1 : 0) + (has(self.sourceRef) ? 1 : 0) == 1"
                - message: "s3ObjectStorageMode applies to code.s3 only: remove it"
                  rule: "!has(self.s3ObjectStorageMode) || has(self.s3)"
                - message: "sourceKmsKeyArn encrypts a zip, not an image: remove it"
                  rule: "!has(self.sourceKmsKeyArn) || !has(self.image)"
              compatibleArchitectures:
                description: The instruction sets that it is meant for.
                items:
                  enum:
                  - x86_64
                  - arm64
                  type: string
                maxItems: 2
                type: array
              compatibleRuntimes:
                description: The runtimes that it is meant for.
                items:
                  type: string
                maxItems: 15
                type: array
              deletionPolicy:
                description: "Whether deleting this object deletes its versions. Default: Retain."
                enum:
                - Delete
                - Retain
                type: string
              description:
                description: A description of each version. The operator's mark is put after it.
                maxLength: 200
                type: string
              interval:
                description: "The time between full checks. Default: the operator's --resync-interval."
                maxLength: 24
                type: string
                x-kubernetes-validations:
                - message: >-
                    must be a duration above zero in h, m and s, of up to 5 digits each, such as
                    30s or 1h30m
                  rule: self.matches(r'^(([0-9]{1,5}[hms])*[1-9][0-9]{0,4}[hms](0[ms])*)$')
              layerName:
                description: "The layer's name in AWS. Default: metadata.name. It cannot change once a version exists."
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: must be a name of letters, digits, '-' and '_' (not an ARN)
                  rule: self.matches(r'^([A-Za-z0-9_-]+)$')
              licenseInfo:
                description: An SPDX identifier, a URL, or the licence's text.
                maxLength: 512
                type: string
              permissions:
                description: Other accounts that may use it.
                items:
                  properties:
                    organizationId:
                      description: The organization that the account must belong to.
                      maxLength: 34
                      type: string
                      x-kubernetes-validations:
                      - message: must be an organization id, such as o-a1b2c3d4e5
                        rule: self.matches(r'^(o-[a-z0-9]{10,32})$')
                    principal:
                      description: An account id in quotes, or * for every account.
                      maxLength: 12
                      type: string
                      x-kubernetes-validations:
                      - message: must be an account id of 12 digits in quotes, or '*'
                        rule: self.matches(r'^([0-9]{12}|[*])$')
                  required:
                  - principal
                  type: object
                  x-kubernetes-validations:
                  - message: "organizationId narrows the principal '*': write principal: '*', or remove it"
                    rule: "!has(self.organizationId) || self.principal == '*'"
                maxItems: 64
                type: array
              progressDeadline:
                description: "How long the object may be unready before it is Stalled with ProgressDeadlineExceeded. Default: the operator's --default-progress-deadline."
                maxLength: 24
                type: string
                x-kubernetes-validations:
                - message: >-
                    must be a duration above zero in h, m and s, of up to 5 digits each, such as
                    30s or 1h30m
                  rule: self.matches(r'^(([0-9]{1,5}[hms])*[1-9][0-9]{0,4}[hms](0[ms])*)$')
              region:
                description: "The layer's region. Default: the account's, or the operator's."
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be a region, such as eu-west-1
                  rule: self.matches(r'^([a-z]{2,4}(-[a-z]+)+-[0-9]+)$')
              suspend:
                description: Makes no AWS call for this object while true.
                type: boolean
              versionHistoryLimit:
                description: "How many of this object's newest versions to keep, besides the current. Default: all."
                format: int32
                minimum: 1.0
                type: integer
            required:
            - code
            type: object
            x-kubernetes-validations:
            - message: "a layer is a zip with no key of its own: remove code.image and code.sourceKmsKeyArn"
              rule: "!has(self.code.image) && !has(self.code.sourceKmsKeyArn)"
          status:
            description: What AWS last confirmed.
            properties:
              codeSha256:
                description: The digest of the code that AWS has confirmed, as AWS spells it.
                type: string
              conditions:
                description: Ready and its parts; Reconciling or Stalled while there is work or a problem.
                items:
                  description: >-
                    Condition contains details for one aspect of the current state of this API
                    Resource.
                  properties:
                    lastTransitionTime:
                      description: >-
                        lastTransitionTime is the last time the condition transitioned from one status
                        to another. This should be when the underlying condition changed. If that is not
                        known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: >-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      type: string
                    observedGeneration:
                      description: >-
                        observedGeneration represents the .metadata.generation that the condition was
                        set based upon. For instance, if .metadata.generation is currently 12, but the
                        .status.conditions[x].observedGeneration is 9, the condition is out of date with
                        respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: >-
                        reason contains a programmatic identifier indicating the reason for the
                        condition's last transition. Producers of specific condition types may define expected
                        values and meanings for this field, and whether the values are considered a
                        guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              inventory:
                description: >-
                  What the operator manages or has set out to change. It records intent, and is
                  never evidence of success.
                properties:
                  changed:
                    description: >-
                      The fields that updates have changed since the last release, if none is
                      published.
                    items:
                      type: string
                    type: array
                  claims:
                    description: What this object manages besides code and configuration, and so may remove.
                    items:
                      properties:
                        id:
                          description: What AWS knows it by, where the path does not say.
                          type: string
                        path:
                          description: What is claimed, spelled as in ignoreChanges.
                          type: string
                      type: object
                    type: array
                  creatingSince:
                    description: When its creation was asked for, until AWS shows it working.
                    format: date-time
                    type: string
                  credentials:
                    description: "The credentials with which it was last reached: `AWSAccount/<name>`, or `operator`."
                    type: string
                  handled:
                    description: The last requests to promote, abort, retry and roll back that were acted on.
                    properties:
                      abort:
                        description: lambda-operator.dev/abort
                        type: string
                      promote:
                        description: lambda-operator.dev/promote
                        type: string
                      retry:
                        description: lambda-operator.dev/retry
                        type: string
                      rollback:
                        description: lambda-operator.dev/rollback
                        type: string
                    type: object
                  hashed:
                    description: The S3 object that was last downloaded and hashed.
                    properties:
                      object:
                        description: The object, with its version and ETag.
                        type: string
                      sha256:
                        description: Its SHA-256, in base64.
                        type: string
                    type: object
                  ignored:
                    description: For each of those that applied to nothing, why.
                    properties:
                      abort:
                        description: lambda-operator.dev/abort
                        type: string
                      promote:
                        description: lambda-operator.dev/promote
                        type: string
                      retry:
                        description: lambda-operator.dev/retry
                        type: string
                      rollback:
                        description: lambda-operator.dev/rollback
                        type: string
                    type: object
                  keptVersions:
                    description: The versions beyond the history limit that AWS has refused to delete.
                    items:
                      properties:
                        message:
                          description: AWS's refusal.
                          type: string
                        version:
                          description: The version's number.
                          type: string
                      type: object
                    type: array
                  location:
                    description: Where it is in AWS.
                    properties:
                      accountId:
                        description: The AWS account.
                        type: string
                      name:
                        description: The name in AWS.
                        maxLength: 256
                        type: string
                      region:
                        description: The region.
                        maxLength: 64
                        type: string
                    type: object
                  mayLackClaims:
                    description: The function may have triggers in other services whose claims were lost.
                    type: boolean
                  outputs:
                    description: The ConfigMap that holds the outputs.
                    type: string
                  paused:
                    description: The function had the tag lambda-operator.dev/paused when it was last read.
                    type: boolean
                  roles:
                    description: The managed roles that this object has made, or is about to make.
                    items:
                      properties:
                        arn:
                          description: The role's ARN.
                          type: string
                        changedAt:
                          description: When it was last written to.
                          format: date-time
                          type: string
                        deleteAfter:
                          description: When it may be deleted, now that its function is gone.
                          format: date-time
                          type: string
                        hasMore:
                          description: It still had rights then that the spec no longer needs.
                          type: boolean
                        networkUntil:
                          description: Until when it keeps the rights with which Lambda deletes network interfaces.
                          format: date-time
                          type: string
                        policies:
                          description: The managed policies that this object has attached to it.
                          items:
                            type: string
                          type: array
                        removed:
                          description: That write was its deletion.
                          type: boolean
                        rights:
                          description: A hash of the rights that it had then.
                          type: string
                        satisfies:
                          description: A hash of what was asked of it, while IAM has last shown it to have all of that.
                          type: string
                        written:
                          description: >-
                            A hash of what that write has left, from when IAM has accepted it until it
                            shows it.
                          type: string
                      type: object
                    type: array
                  rollouts:
                    description: The rollouts that are under way, or were rejected.
                    items:
                      description: The state of one rollout. It is stored data, like the rest of the status.
                      properties:
                        alias:
                          description: The alias.
                          type: string
                        aliasRevision:
                          description: >-
                            The alias's RevisionId as it was last read, with which one write can take the
                            share away.
                          type: string
                        backTo:
                          description: >-
                            The earlier version that the alias goes back to, for a rollback or on the way
                            to a revert.
                          type: string
                        began:
                          description: >-
                            When it reached the first step. An alarm that has rung since then rejects the
                            version.
                          format: date-time
                          type: string
                        envSources:
                          description: A hash of where the spec takes each variable from. It covers no value.
                          type: string
                        rejected:
                          description: Why the version was rejected.
                          type: string
                        rejectedAt:
                          description: >-
                            The generation and code that it was rejected at, by which it is known if it is
                            deleted.
                          type: string
                        rejectedBy:
                          description: What rejected it, as the label cause of lambda_operator_rollbacks_total.
                          type: string
                        retried:
                          description: It began with a retry, so older metrics of the version are not its own.
                          type: boolean
                        rolledBackFor:
                          description: >-
                            A hash of the value of lambda-operator.dev/rollback that this alias has acted
                            on.
                          type: string
                        since:
                          description: When AWS first showed that step's share.
                          format: date-time
                          type: string
                        step:
                          description: >-
                            The step that it is at, from 1. 0 is before the first; beyond the last, it gets
                            all traffic.
                          format: int32
                          type: integer
                        tested:
                          description: The smoke test has passed.
                          type: boolean
                        unwatched:
                          description: The time of this step in which the alarms or metrics could not be read.
                          properties:
                            seconds:
                              description: The length of the spells that are over. The step's pause ends that much later.
                              format: int64
                              type: integer
                            since:
                              description: When the present spell began.
                              format: date-time
                              type: string
                          type: object
                        version:
                          description: The new version.
                          type: string
                      type: object
                    type: array
                  unconfirmed:
                    description: >-
                      Fields that a failed update carried. AWS may show values for them that do not
                      run.
                    items:
                      type: string
                    type: array
                  unowned:
                    description: Its owner tag did not name this object when it was last read.
                    type: boolean
                  update:
                    description: The update whose outcome has not been seen.
                    properties:
                      afterRevision:
                        description: >-
                          The function's RevisionId before the update. While AWS shows it, the update has
                          not arrived.
                        type: string
                      fields:
                        description: The fields that the update carries.
                        items:
                          type: string
                        type: array
                    type: object
                type: object
              lastHandledReconcileAt:
                description: >-
                  The last value of the annotation reconcile.fluxcd.io/requestedAt that was acted
                  on.
                type: string
              layerVersionArn:
                description: The current version's ARN.
                type: string
              observedGeneration:
                description: The generation that this status describes; -1 before the first check.
                format: int64
                type: integer
              pendingChanges:
                description: What still differs from AWS.
                items:
                  type: string
                type: array
              progressingSince:
                description: When the time began that counts towards the progress deadline, if there is one.
                format: date-time
                type: string
              region:
                description: The layer's region.
                type: string
              shortDigest:
                description: The first 12 hex digits of that digest.
                type: string
              source:
                description: Where that code came from. Absent when it did not come from this spec.
                properties:
                  artifactDigest:
                    description: The digest of the Flux source's whole artifact.
                    type: string
                  etag:
                    description: The S3 object's ETag.
                    type: string
                  expired:
                    description: The artifact is no longer there. The function still runs it.
                    type: boolean
                  imageDigest:
                    description: The digest that the image URI resolved to, which may be that of an index.
                    type: string
                  revision:
                    description: The revision of the Flux source.
                    type: string
                  uri:
                    description: "The place that the spec named: an S3 or image URI, `inline`, or a kind, name and path."
                    type: string
                  version:
                    description: The S3 object version.
                    type: string
                type: object
              version:
                description: The current version's number.
                type: string
              warnings:
                description: What is worth knowing though it does not make the layer unready.
                items:
                  type: string
                type: array
            type: object
            default:
              observedGeneration: -1
          metadata:
            type: object
            properties:
              name:
                type: string
                maxLength: 253
        required:
        - spec
        title: LambdaLayer
        type: object
        x-kubernetes-validations:
        - rule: >-
            has(self.spec.layerName) || (size(self.metadata.name) <= 64 &&
            !self.metadata.name.contains('.'))
          message: "metadata.name is over 64 characters or has a '.', so it cannot be the name in AWS: write spec.layerName"
        - rule: "!(has(oldSelf.status) && has(oldSelf.status.inventory) && has(oldSelf.status.inventory.location) && has(oldSelf.status.layerVersionArn)) || (has(self.spec.layerName) ? self.spec.layerName : self.metadata.name) == (has(oldSelf.spec.layerName) ? oldSelf.spec.layerName : oldSelf.metadata.name) || (has(self.spec.layerName) ? self.spec.layerName : self.metadata.name) == oldSelf.status.inventory.location.name"
          message: "layerName cannot change, as Lambda cannot rename: create a second object with the new name, then delete this one"
        - rule: "!(has(oldSelf.status) && has(oldSelf.status.inventory) && has(oldSelf.status.inventory.location) && has(oldSelf.status.layerVersionArn)) || !has(self.spec.region) || self.spec.region == oldSelf.status.inventory.location.region || (has(oldSelf.spec.region) && self.spec.region == oldSelf.spec.region)"
          message: "region cannot change, as Lambda cannot move things: create a second object in the new region, then delete this one"
    served: true
    storage: true
    subresources:
      status: {}


---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "lambda-operator:lambda-operator"
  labels:
    app.kubernetes.io/instance: lambda-operator
    app.kubernetes.io/name: lambda-operator
    app.kubernetes.io/version: 0.1.0
rules:
  # Cluster-wide even with a list of namespaces: a namespace that is being deleted loses its Roles at
  # once, and its objects' finalizers could never be removed. admission.yaml confines the writes.
  # patch is for finalizers; the operator never writes a spec.
  - apiGroups: [lambda-operator.dev]
    resources: [lambdafunctions, lambdalayers, httpapis, awsaccounts]
    verbs: [get, list, watch, patch]
  - apiGroups: [lambda-operator.dev]
    resources: [lambdafunctions/status, lambdalayers/status, httpapis/status, awsaccounts/status]
    verbs: [update]
  # To learn when a kind that a spec names is installed.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [list, watch]
  # Its uid is the cluster's id.
  - apiGroups: [""]
    resources: [namespaces]
    resourceNames: [kube-system]
    verbs: [get]
  - apiGroups: [""]
    resources: [secrets, configmaps]
    verbs: [get, list, watch]
  # For spec.outputs.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [create, update, delete]
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [gitrepositories, ocirepositories, buckets, externalartifacts]
    verbs: [get, list, watch]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "lambda-operator:lambda-operator:edit"
  labels:
    app.kubernetes.io/instance: lambda-operator
    app.kubernetes.io/name: lambda-operator
    app.kubernetes.io/version: 0.1.0
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [lambda-operator.dev]
    resources: [lambdafunctions, lambdalayers, httpapis]
    verbs: [create, update, patch, delete, deletecollection]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "lambda-operator:lambda-operator:view"
  labels:
    app.kubernetes.io/instance: lambda-operator
    app.kubernetes.io/name: lambda-operator
    app.kubernetes.io/version: 0.1.0
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [lambda-operator.dev]
    resources: [lambdafunctions, lambdalayers, httpapis]
    verbs: [get, list, watch]

---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: "lambda-operator:lambda-operator"
  labels:
    app.kubernetes.io/instance: lambda-operator
    app.kubernetes.io/name: lambda-operator
    app.kubernetes.io/version: 0.1.0
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "lambda-operator:lambda-operator"}
subjects:
  - kind: ServiceAccount
    name: "lambda-operator"
    namespace: "lambda-operator"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: "lambda-operator:lambda-operator:lease"
  namespace: "lambda-operator"
  labels:
    app.kubernetes.io/instance: lambda-operator
    app.kubernetes.io/name: lambda-operator
    app.kubernetes.io/version: 0.1.0
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [lambda-operator]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: "lambda-operator:lambda-operator:lease"
  namespace: "lambda-operator"
  labels:
    app.kubernetes.io/instance: lambda-operator
    app.kubernetes.io/name: lambda-operator
    app.kubernetes.io/version: 0.1.0
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "lambda-operator:lambda-operator:lease"}
subjects:
  - kind: ServiceAccount
    name: "lambda-operator"
    namespace: "lambda-operator"

---
apiVersion: v1
kind: Service
metadata:
  name: "lambda-operator"
  namespace: "lambda-operator"
  labels:
    app.kubernetes.io/instance: lambda-operator
    app.kubernetes.io/name: lambda-operator
    app.kubernetes.io/version: 0.1.0
spec:
  # For scraping only, so each Pod is reached by itself.
  clusterIP: None
  ports:
    - {name: http, port: 8080, targetPort: http}
  selector:
    app.kubernetes.io/name: lambda-operator
    app.kubernetes.io/instance: "lambda-operator"

---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "lambda-operator"
  namespace: "lambda-operator"
  labels:
    app.kubernetes.io/instance: lambda-operator
    app.kubernetes.io/name: lambda-operator
    app.kubernetes.io/version: 0.1.0
spec:
  replicas: 2
  revisionHistoryLimit: 10
  selector:
    matchLabels:
      app.kubernetes.io/name: lambda-operator
      app.kubernetes.io/instance: "lambda-operator"
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: lambda-operator
        app.kubernetes.io/name: lambda-operator
        app.kubernetes.io/version: 0.1.0
    spec:
      serviceAccountName: "lambda-operator"
      # Also where the service account says otherwise, as the operator is a client of the API server.
      automountServiceAccountToken: true
      securityContext:
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: operator
          image: "lambda-operator:0.1.0"
          imagePullPolicy: IfNotPresent
          args:
            - run
            - --http-addr=[::]:8080
            - --log-format=json
            - --log-level=info
            - --resync-interval=10m
            - --drift-interval=1m
            - --aws-quota-percent=70
            - --default-deletion-policy=Delete
            - --leader-elect
            - --lease-name=lambda-operator
            - --lease-namespace=lambda-operator
          env:
            # A container that restarts in the same Pod need not wait for its own Lease to run out.
            - name: LAMBDA_OPERATOR_LEASE_IDENTITY
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
          ports:
            - {name: http, containerPort: 8080}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
          resources:
            limits:
              memory: 768Mi
            requests:
              cpu: 100m
              memory: 96Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          # Start-up says on its last line what is missing.
          terminationMessagePolicy: FallbackToLogsOnError
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/name: lambda-operator
                    app.kubernetes.io/instance: "lambda-operator"
